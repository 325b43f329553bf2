#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include <wafer/trace_writer.hpp>

#include "events.hpp"

namespace wafer::chrome_json {

/// The processes, threads and tracks of a whole file.
class Tracks {
 public:
  explicit Tracks(TraceWriter& writer) : writer_(writer) {}

  /// Takes the labels of a run of events, and gives its batch the file's track numbers.
  void adopt(Events& events);

  /// Names all that has a name. JAX and rocprof have no categories, so there the names also tell each slice's role.
  void finish();

 private:
  using Thread = std::pair<std::int64_t, std::int64_t>;

  std::int64_t number_of(std::string_view id);
  std::int64_t process(std::string_view pid);
  Thread thread(std::string_view pid, std::string_view tid);
  std::uint32_t add(std::string_view key);

  TraceWriter& writer_;
  std::unordered_map<std::string, std::uint32_t> by_key_;
  std::unordered_map<std::string, std::int64_t> made_up_;
  std::map<std::int64_t, std::string> process_names_, process_labels_;
  std::map<Thread, std::string> thread_names_;
  std::map<Thread, std::uint32_t> thread_tracks_;
  /// The threads that `wafer trace export` added for overlapping slices, and whose they are.
  std::map<Thread, std::int64_t> overflows_;
};

}  // namespace wafer::chrome_json
