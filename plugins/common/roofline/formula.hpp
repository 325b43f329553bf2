#pragma once

#include <optional>
#include <string_view>

#include <wafer/json.hpp>

namespace wafer::roofline {

/// Works out a formula of configs/flops.yaml. Each argument is a number, a list, null, or a tensor: {"shape"}, with
/// "width" and perhaps "stride" if bytes are asked for. There is no value where the arguments are not those that the
/// formula expects. A malformed one is an error.
std::optional<double> evaluate_formula(std::string_view formula, const Array& arguments);

}  // namespace wafer::roofline
