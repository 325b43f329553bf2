#pragma once

#include "target.hpp"

namespace wafer::doctor {

/// The programs that a survey looks for: {"name", "kind", "vendor", "get"}.
Array known_tools(const Context& context);

/// What a target has: {"target", "gpus", "counters", "python", "torch", "triton", "tools", "problems"}.
/// What is absent or not known is null. It is one job, so on a cluster it queues once.
Object survey(const Context& context, const Target& target);

}  // namespace wafer::doctor
