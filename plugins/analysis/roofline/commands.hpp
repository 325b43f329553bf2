#pragma once

#include <wafer/context.hpp>

#include "model.hpp"

namespace wafer::roofline {

Result list_gpus(const Context& context, const Json& arguments);
Result show_gpu(const Context& context, const Json& arguments);

struct Measured {
  Ceilings ceilings;
  /// As the harness describes it.
  Json device;
};

/// The best rates of a large copy and a large matrix product on a target. With no `peak` that is fp16 on a GPU, and
/// fp32 on a CPU.
Measured measure_ceilings(const Context& context, const Json& target, std::string peak);

/// The chart of an analysis, as SVG. `other` is a second pair of roofs.
std::string draw_chart(const Json& analysis, const Ceilings* other);

}  // namespace wafer::roofline
