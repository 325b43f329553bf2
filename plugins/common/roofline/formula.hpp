#pragma once

#include <optional>
#include <string_view>

#include <wafer/json.hpp>

namespace wafer::roofline {

/// Works out a formula of configs/flops.yaml. Each argument is {"shape"} for a tensor, a number, a list or null.
/// There is no value where the arguments are not those that the formula expects. A malformed one is an error.
std::optional<double> evaluate_formula(std::string_view formula, const Array& arguments);

}  // namespace wafer::roofline
