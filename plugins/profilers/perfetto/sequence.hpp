#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "clocks.hpp"

namespace wafer::perfetto {

/// The strings that a sequence has given numbers to.
class Interned {
 public:
  void add(std::uint64_t iid, std::string_view text) { texts_[iid] = text; }
  std::string_view operator[](std::uint64_t iid) const {
    const auto found = texts_.find(iid);
    return found == texts_.end() ? "" : std::string_view(found->second);
  }

 private:
  std::unordered_map<std::uint64_t, std::string> texts_;
};

/// What the packets of one writer rely on, until it says that they no longer do.
struct Sequence {
  Interned categories, names, annotation_names, annotation_strings;
  std::uint32_t clock = Clocks::kBootTime;
  std::uint64_t track = 0;
  std::vector<std::uint64_t> extra_tracks, extra_real_tracks;
  /// The sums of incremental counters, by track.
  std::unordered_map<std::uint64_t, double> counters;

  // Writers older than track descriptors name a thread, and count in microseconds from its start.
  std::optional<std::pair<std::int64_t, std::int64_t>> thread;
  std::int64_t thread_time_us = 0;
};

}  // namespace wafer::perfetto
