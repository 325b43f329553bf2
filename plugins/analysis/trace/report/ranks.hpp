#pragma once

#include <map>
#include <tuple>

#include "digest/digest.hpp"
#include "digest/tally.hpp"

namespace wafer::trace {

/// Matches collectives across ranks, which come one at a time. It keeps an entry for each collective, and a bit of it
/// for each rank.
///
/// The nth of one kind in one process group is the same on every rank, unless a trace has lost some. So the order is
/// checked against the fact that all ranks run a collective at once, and where it fails, that fact alone decides. The
/// ranks also end it together, which tells how far their clocks differ.
class Ranks {
 public:
  /// Adds one device of a trace. `world_size` is for groups whose size was not recorded, or 0.
  void add(const Digest& digest, Row device, const std::string& name, std::int64_t world_size);

  /// Adds "collectives", "collectives_without_launch" and "stragglers".
  void write(Object& data, Array& warnings) const;

 private:
  /// A collective on all the ranks so far, or on a new one. Times are on the first rank's clock.
  struct Call {
    double last_start, first_end, start_sum;
    std::int64_t shortest, total_ns;
    std::optional<std::int64_t> bytes;
    std::size_t last_rank, ranks = 1;

    double wait() const { return last_start * static_cast<double>(ranks) - start_sum; }
    bool meets(const Call& other, double offset) const {
      return other.last_start + offset <= first_end && other.first_end + offset >= last_start;
    }
  };
  struct Series {
    std::int64_t group_size = 0;
    std::vector<Call> calls;
    /// For each rank that has any, which of the calls it has.
    std::map<std::size_t, std::vector<bool>> takers;
  };
  struct Rank {
    std::string name;
    double offset = 0, start_sum = 0;
  };
  /// The group's name, its members and the kind.
  using Key = std::tuple<std::string, std::string, std::string>;

  static constexpr std::size_t kNew = SIZE_MAX;
  static std::vector<std::size_t> by_end(const Series& series);
  /// For each of a new rank's calls, its place in the series or kNew.
  static std::vector<std::size_t> match_by_time(const Series& series, const std::vector<Call>& calls, double offset);
  double find_offset(const std::map<Key, std::vector<Call>>& found);
  void merge(const Key& key, const std::vector<Call>& calls);
  Array list_collectives() const;
  Array list_ranks() const;

  std::vector<Rank> ranks_;
  std::map<Key, Series> series_;
  std::optional<std::int64_t> origin_;
  Tally unlaunched_;
};

}  // namespace wafer::trace
