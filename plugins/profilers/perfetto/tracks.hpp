#pragma once

#include <unordered_map>

#include <wafer/trace_writer.hpp>

namespace wafer::perfetto {

/// The tracks of a trace, by uuid. One may be described after its events, and more than once.
class Tracks {
 public:
  struct Track {
    std::uint32_t number = 0;
    std::uint64_t parent = 0;
    std::string name, unit;
    std::optional<std::int64_t> pid, tid;
    bool is_counter = false, is_incremental = false;
    double multiplier = 1;
    /// For each slice that is open in the file's order, whether it was sent whole, so that its end is not.
    std::vector<bool> open;
  };
  struct Thread {
    std::int64_t pid = 0, tid = 0, reference_us = 0;
  };

  explicit Tracks(TraceWriter& writer) : writer_(writer) {}

  Track& by_uuid(std::uint64_t uuid);
  Track& of_thread(std::int64_t pid, std::int64_t tid);

  void describe_track(std::string_view descriptor);
  Thread describe_thread(std::string_view descriptor);
  std::int64_t describe_process(std::string_view descriptor);

  void finish();

 private:
  void describe_counter(Track& track, std::string_view descriptor);
  void publish(const Track& track);

  TraceWriter& writer_;
  std::unordered_map<std::uint64_t, Track> tracks_;
  std::map<std::pair<std::int64_t, std::int64_t>, Track> threads_;
  std::map<std::int64_t, std::string> process_names_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> thread_names_;
};

}  // namespace wafer::perfetto
