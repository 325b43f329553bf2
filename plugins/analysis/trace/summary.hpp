#pragma once

#include <wafer/report.hpp>

namespace wafer::trace {

/// What a person reads of a summary's data. Each table has at most `top` rows, or all for 0.
Report report_summary(const Json& summary, std::size_t top);

}  // namespace wafer::trace
