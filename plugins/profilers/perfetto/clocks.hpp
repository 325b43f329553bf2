#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace wafer::perfetto {

/// Turns a time of any clock into the trace's own, through the snapshots that read several clocks at once.
class Clocks {
 public:
  static constexpr std::uint32_t kBootTime = 6;

  void add_snapshot(std::uint32_t sequence, std::string_view snapshot);

  /// A packet's time in nanoseconds of its own clock. On an incremental clock this moves the clock on.
  std::int64_t read(std::uint32_t sequence, std::uint32_t clock, std::int64_t timestamp);
  /// There is no value where no snapshot leads from that clock to the trace's.
  std::optional<std::int64_t> to_trace_time(std::uint32_t sequence, std::uint32_t clock, std::int64_t ns) const;

 private:
  using Key = std::uint64_t;
  using Snapshot = std::vector<std::pair<Key, std::int64_t>>;
  struct Clock {
    bool is_incremental = false;
    std::int64_t unit_ns = 1;
    std::int64_t last_ns = 0;
    /// The trace's time at each of this clock's snapshots.
    std::map<std::int64_t, std::int64_t> readings;
  };

  static Key key_of(std::uint32_t sequence, std::uint32_t clock);
  std::optional<std::int64_t> convert(Key key, std::int64_t ns) const;
  bool anchor(const Snapshot& snapshot);

  Key primary_ = kBootTime;
  bool has_snapshot_ = false;
  std::map<Key, Clock> clocks_;
  /// Those that share no clock with the trace's yet.
  std::vector<Snapshot> loose_;
};

}  // namespace wafer::perfetto
