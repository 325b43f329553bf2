// Why a GPU does nothing. Each gap is judged by the launch of the work that ends it.
#pragma once

#include <array>
#include <tuple>

#include "digest/digest.hpp"
#include "digest/tally.hpp"

namespace wafer::trace {

enum Cause { kLaunch, kHost, kSynchronisation, kLatency, kDependency, kUnknown };
inline constexpr std::array kCauseNames{"launch", "host", "synchronisation", "latency", "dependency", "unknown"};

struct IdleTimes {
  std::array<std::int64_t, kCauseNames.size()> ns{};

  IdleTimes& operator+=(const IdleTimes& other);
  std::int64_t total() const;
  Object to_json() const;
};

/// A time in which the GPU keeps catching up with the host.
struct Stretch {
  std::int64_t ts = 0, end = 0, idle_ns = 0, launches = 0;
  const Work* first = nullptr;
};

struct Idle {
  /// By device, and by device and step.
  std::vector<IdleTimes> devices;
  std::map<std::pair<Row, Row>, IdleTimes> steps;
  std::vector<Stretch> stretches;
  /// The long gaps, by what the host was doing.
  std::map<std::string, Tally> host_work;

  struct Wait {
    /// The host's time in the calls, and the GPU's idle time that they led to.
    Tally blocked;
    std::int64_t idle_ns = 0;
  };
  /// By call, operator or range, and line of source.
  using Place = std::tuple<std::string, std::string, std::string>;
  std::map<Place, Wait> waits;
};

Idle explain_idle(const Digest& digest, const Rules& rules);

}  // namespace wafer::trace
