#pragma once

#include <functional>

#include "sequence.hpp"
#include "tracks.hpp"

namespace wafer::perfetto {

/// When a packet's event happened.
struct Moment {
  /// On the packet's own clock, if it has a time.
  std::optional<std::int64_t> ns;
  /// From that clock to the trace's.
  std::function<std::int64_t(std::int64_t)> convert;
};

/// Sends what a TrackEvent says.
void add_track_event(std::string_view bytes, const Moment& moment, Sequence& sequence, Tracks& tracks,
                     TraceWriter& writer);

}  // namespace wafer::perfetto
