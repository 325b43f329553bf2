#pragma once

#include <wafer/context.hpp>

namespace wafer::doctor {

/// What a target has: {"target", "gpus", "python", "torch", "triton", "tools", "problems"}. What is absent is
/// null.
Object survey(const Context& context, const std::string& target_name);

}  // namespace wafer::doctor
