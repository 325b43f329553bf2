#include "clocks.hpp"

#include <algorithm>

#include "wire.hpp"

namespace wafer::perfetto {
namespace {

// Every new snapshot tries these again.
constexpr std::size_t kMaxLooseSnapshots = 64;

}  // namespace

// The clocks from 64 to 127 belong to one sequence each.
Clocks::Key Clocks::key_of(std::uint32_t sequence, std::uint32_t clock) {
  return clock >= 64 && clock < 128 ? Key{sequence} << 32 | clock : clock;
}

void Clocks::add_snapshot(std::uint32_t sequence, std::string_view bytes) {
  Snapshot snapshot;
  for (Message message(bytes); message.next();) {
    const std::uint32_t field = message.field();
    if (field == 2 && message.number() != 0 && !has_snapshot_) primary_ = message.number();  // primary_trace_clock
    if (field != 1) continue;
    std::int64_t values[5] = {};  // clock_id, timestamp, is_incremental and unit_multiplier_ns, from 1 on
    for (Message reading(message.bytes()); reading.next();) {
      const std::uint32_t inner = reading.field();
      if (inner < std::size(values)) values[inner] = reading.integer();
    }
    const Key key = key_of(sequence, static_cast<std::uint32_t>(values[1]));
    Clock& clock = clocks_[key];
    clock.is_incremental = values[3] != 0;
    clock.unit_ns = values[4] != 0 ? values[4] : 1;
    clock.last_ns = times(values[2], clock.unit_ns);
    snapshot.emplace_back(key, clock.last_ns);
  }
  has_snapshot_ = true;
  if (loose_.size() == kMaxLooseSnapshots) loose_.pop_back();
  loose_.push_back(std::move(snapshot));
  while (std::erase_if(loose_, [&](const Snapshot& loose) { return anchor(loose); }) > 0) continue;
}

// The clock with the lowest key is preferred, since a sequence's own are the least exact.
bool Clocks::anchor(const Snapshot& snapshot) {
  std::optional<std::int64_t> time;
  Key best = UINT64_MAX;
  for (const auto& [key, ns] : snapshot) {
    const Key rank = key == primary_ ? 0 : key + 1;
    if (const auto converted = convert(key, ns); converted && rank < best) {
      time = converted;
      best = rank;
    }
  }
  if (!time) return false;
  for (const auto& [key, ns] : snapshot) clocks_[key].readings[ns] = *time;
  return true;
}

std::int64_t Clocks::read(std::uint32_t sequence, std::uint32_t id, std::int64_t timestamp) {
  const auto found = clocks_.find(key_of(sequence, id));
  if (found == clocks_.end()) return timestamp;
  Clock& clock = found->second;
  const std::int64_t ns = times(timestamp, clock.unit_ns);
  return clock.is_incremental ? clock.last_ns = plus(clock.last_ns, ns) : ns;
}

std::optional<std::int64_t> Clocks::to_trace_time(std::uint32_t sequence, std::uint32_t clock, std::int64_t ns) const {
  return convert(key_of(sequence, clock), ns);
}

// By the last snapshot before that time, or else the first.
std::optional<std::int64_t> Clocks::convert(Key key, std::int64_t ns) const {
  if (key == primary_) return ns;
  const auto clock = clocks_.find(key);
  if (clock == clocks_.end() || clock->second.readings.empty()) return std::nullopt;
  auto reading = clock->second.readings.upper_bound(ns);
  if (reading != clock->second.readings.begin()) --reading;
  return plus(reading->second, plus(ns, times(reading->first, -1)));
}

}  // namespace wafer::perfetto
