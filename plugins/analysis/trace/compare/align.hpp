// Lines up the kernels of two runs of one model, to find where one of them has fused what the other has not.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace wafer::trace {

/// One call of an operator, or one kernel where there is no operator.
struct Unit {
  std::string name;
  /// Those of its longest kernel.
  std::string family, shape;
  std::vector<std::string> kernels;
  std::int64_t ns = 0;

  /// Whatever is fused around it, both runs still do it.
  bool is_anchor() const { return family == "matmul" || family == "attention" || family == "convolution"; }
};

using Units = std::span<const Unit>;

/// Units of each side that do the same.
struct Pairing {
  Units a, b;
};

/// The most anchors on a side. The table that aligns them has the square of this many bytes.
inline constexpr std::size_t kMaxAnchors = 8000;

/// Cuts both sides into as many pieces, in order.
///
/// Anchors are paired by their longest common subsequence, and then the like units at both ends of each stretch
/// between them. What only one side has joins the piece before it, as an epilogue does.
std::vector<Pairing> align(Units a, Units b);

}  // namespace wafer::trace
