// evaluate --profile. The vendors' profilers come through wafer.collector/1, and their reports through `analyze`.
#pragma once

#include <wafer/context.hpp>

namespace wafer::evaluate {

/// How each collector would wrap a command, for the harness to choose from.
Array plan_profilers(const Context& context);

/// Fetches what the harness collected, and replaces the result's "profile" with what that shows.
void read_profile(const Context& context, const Json& target, Object& result);

void report_profile(Report& report, const Json& result);

}  // namespace wafer::evaluate
