#pragma once

#include <map>
#include <vector>

#include "digest.hpp"

namespace wafer::trace {

/// The outermost ranges with some names, such as a run's steps, and the GPU work that belongs to each.
///
/// Work belongs to the range in which any thread of that process launched it, since the backward pass has a thread of
/// its own. Work with no launch goes with the work before it on its stream. Only in a trace with no launches at all
/// does its own time decide.
class Ranges {
 public:
  Ranges(const Trace& trace, const std::function<bool(std::string_view name)>& is_wanted);

  /// For each piece of work, the slice of its range or kNoRow.
  std::vector<Row> assign(const std::vector<Work>& works) const;

 private:
  Row find(const std::vector<Row>& ranges, std::int64_t ts) const;

  const Trace& trace_;
  std::map<Row, std::vector<Row>> by_process_;
};

Row process_of(const Trace& trace, Row slice);

/// A range's name without the numbers that PyTorch's emit_nvtx gives each.
std::string range_name(std::string_view name);

}  // namespace wafer::trace
