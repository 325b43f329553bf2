// What a call dispatched, read from a trace by the trace engine.
#pragma once

#include <wafer/context.hpp>

namespace wafer::baseline {

/// {"calls", "kernels"}: the GPU work of the operators or ranges with this name, for one call and longest first.
Object find_kernels(const Context& context, const std::string& trace, const std::string& name);

/// {"operators", "kernels"}: the chain of operators in one range. On a CPU its kernels are the operators that take
/// the time themselves.
Object find_operators(const Context& context, const std::string& trace, const std::string& range);

}  // namespace wafer::baseline
