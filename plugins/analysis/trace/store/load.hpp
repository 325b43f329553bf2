#pragma once

#include <memory>

#include <wafer/context.hpp>

#include "trace.hpp"

namespace wafer::trace {

/// Reads the files of one run, or the folder that holds them, with the readers that recognise them.
/// `target` is where a reader may run a vendor's tool, or null for this machine.
std::unique_ptr<Trace> load(const Context& context, const std::vector<std::string>& paths, const Json& target);

}  // namespace wafer::trace
