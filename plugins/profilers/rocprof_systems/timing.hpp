// The call trees that timemory, the library inside rocprof-systems, writes as wall_clock.json and the like.
#pragma once

#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::rocprof_systems {

/// They hold sums and no events, so the result has only "totals".
Json read_timings(const Context& context, const std::vector<std::string>& paths);

}  // namespace wafer::rocprof_systems
