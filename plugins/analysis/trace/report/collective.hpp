#pragma once

#include "digest/digest.hpp"

namespace wafer::trace {

/// What a trace says of one kernel of communication.
struct Collective {
  /// Such as "all-reduce".
  std::string kind;
  /// The process group's name and its ranks.
  std::string group, members;
  /// 0 if it is not known.
  std::int64_t group_size = 0;
  /// The larger of its input and its output.
  std::optional<std::int64_t> bytes;
};

/// `world_size` is for a group whose size was not recorded, or 0.
Collective read_collective(const Digest& digest, const Work& work, std::int64_t world_size);

/// As in nccl-tests, this makes of bytes per second a figure to hold against a link's peak, for any number of ranks.
std::optional<double> bus_factor(const std::string& kind, std::int64_t group_size);

}  // namespace wafer::trace
