#pragma once

#include "trace.hpp"

namespace wafer::trace {

/// Sorts the slices and samples of a trace, and gives each slice its parent.
void arrange(Trace& trace);

}  // namespace wafer::trace
