#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dtypes.hpp"

namespace wafer::baseline {

struct Tensor {
  std::string name;
  std::vector<std::int64_t> sizes;
  /// With none it takes that of --dtype.
  const roofline::Dtype* dtype = nullptr;
  /// For integers, the end of their range.
  std::optional<std::int64_t> below;
};

/// Reads each NAME=SIZES[:TYPE[:BELOW]]. The sizes may be written 2,3 or 2x3 or [2, 3], and [] is a scalar.
std::vector<Tensor> parse_tensors(const std::vector<std::string>& typed);

/// Reads each --dtype, which may be a list. With none it is float16.
std::vector<const roofline::Dtype*> parse_dtypes(const std::vector<std::string>& typed);

}  // namespace wafer::baseline
