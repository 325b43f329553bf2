#pragma once

#include <array>
#include <string>
#include <vector>

#include <wafer/trace_batch.hpp>

#include "cursor.hpp"
#include "fields.hpp"

namespace wafer::chrome_json {

/// The first byte of a track's key. Then come its process, its thread or name, and its id, each ended by a zero.
enum class TrackKind : char { thread = 'T', process = 'P', global = 'G', async = 'A', counter = 'C' };

/// Turns a run of events into a batch. It knows nothing of the rest of the file, so runs can be done side by side.
class Events {
 public:
  /// What a metadata event says of a process or thread.
  struct Label {
    std::string what, pid, tid, text;
  };
  using Tally = loose_json::Repairs::Tally;

  void add(const Fields& fields);
  void clear();

  /// Its track numbers index `track_keys`.
  Batch batch;
  StringTable track_keys;
  std::vector<Label> labels;
  /// By the letter in "ph". An event with none counts under 0.
  std::array<std::uint64_t, 128> phases{};
  Tally without_time;
  Tally without_duration;
  Tally unsupported;

 private:
  std::uint32_t track(TrackKind kind, const Fields& fields, std::string_view name = {}, std::string_view id = {});
  void add_slice(const Fields& fields, Event& event, char phase);
  void add_flow(const Fields& fields, Event& event, char phase);
  void add_counters(const Fields& fields, Event& event);
  void add_label(const Fields& fields, std::string_view what);

  std::string key_, name_room_, category_room_;
  /// Most events are on the thread of the one before.
  std::string last_pid_, last_tid_;
  std::uint32_t last_thread_ = 0;
};

}  // namespace wafer::chrome_json
