#pragma once

#include <wafer/report.hpp>

namespace wafer::trace {

/// `options` has "top" and "stack-traces".
Report present_comparison(const Json& data, const Json& options);

/// A difference of times, with its sign.
Json change_cell(double ns);

}  // namespace wafer::trace
