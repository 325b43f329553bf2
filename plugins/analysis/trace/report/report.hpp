#pragma once

#include <wafer/report.hpp>

namespace wafer::trace {

/// At most five things to do, from the rest of a report's data, with the most time to save first.
Array rank_findings(const Json& data);

/// Each table has `top` rows, or all for 0. To explain is to say why each kernel is of its family.
Report present_report(const Json& data, std::size_t top, bool explains);
Report present_collectives(const Json& data, std::size_t top);

}  // namespace wafer::trace
