#pragma once

#include <string>

#include <wafer/report.hpp>

namespace wafer::evaluate {

/// A batch's result from its rows: the fastest first, the failures last, and fast_p.
Result rank(Array rows, const Json& arguments);

/// One row in a few words, such as "pass, 1.52x".
std::string describe_outcome(const Json& row);

}  // namespace wafer::evaluate
