// From the options of `wafer evaluate` to a job for the harness.
#pragma once

#include <string>

#include <wafer/context.hpp>

namespace wafer::evaluate {

/// The value of --against that stands for the compiled reference.
inline constexpr const char* kCompiled = "torch.compile";

/// Throws unless a plugin of this name is an evaluator.
void check_evaluator(const Context& context, const std::string& name);

/// Asks the evaluator that was named, or the one that best recognises the files, to describe the problem.
/// A native kernel that is only to be compiled needs none: its problem has just a "kernel".
Json describe_problem(const Context& context, const Json& arguments);

/// The job: the problem with the chosen cases, and the options that the harness acts on.
Object make_job(const Context& context, const Json& arguments, const Json& problem);

}  // namespace wafer::evaluate
