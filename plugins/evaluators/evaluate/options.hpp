// The options of `wafer evaluate` that need more than the host's checks.
#pragma once

#include <string>

#include <wafer/context.hpp>

namespace wafer::evaluate {

/// Absolute. Links stay as they are, so that a linked kernel finds the reference beside the link.
std::string tidy(const std::filesystem::path& typed);

/// How far an evaluation goes.
enum class Stage { compile, correctness, benchmark };

Stage last_stage(const Json& arguments);

/// "auto", "cpu", "cuda" or "cuda:N".
std::string choose_device(const Json& arguments);

/// How native kernels are compiled.
Object make_build(const Json& arguments);

/// The values of --set, by name.
Object read_overrides(const Context& context, const Json& arguments);

}  // namespace wafer::evaluate
