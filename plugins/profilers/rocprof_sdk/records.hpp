#pragma once

#include <array>
#include <map>
#include <string>

#include <wafer/trace_writer.hpp>

namespace wafer::rocprof_sdk {

/// What every record has. A device is an agent's logical node, as in the CSV's "Agent 4".
struct Record {
  std::string name;
  std::int64_t start = kAbsent, end = kAbsent;
  std::int64_t correlation = kAbsent;
  /// Stands for the process, whose correlations are its own.
  std::int64_t scope = 0;
  std::int64_t pid = kAbsent, tid = kAbsent;
  std::int64_t device = kAbsent, stream = kAbsent, queue = kAbsent;
  Object args;
};

/// Adds a launch's sizes to its arguments. ROCm counts a grid in work-items, and `grid` is in blocks, as in CUDA.
void add_sizes(Object& args, const std::array<std::int64_t, 3>& items, const std::array<std::int64_t, 3>& block);

/// Adds an argument, unless it is absent.
void add_known(Object& args, std::string_view key, std::int64_t value);

/// Turns the records that rocprofv3 has in each of its formats into events.
class Records {
 public:
  Records(const Context& context, std::string_view format) : writer_(context, format) {}

  TraceWriter& writer() { return writer_; }

  void add_kernel(Record record);
  void add_copy(Record record, std::int64_t bytes);
  /// `domain` is as in HIP_RUNTIME_API or MARKER_CORE_API.
  void add_call(Record record, std::string_view domain);
  /// One counter's value in one dispatch. The dispatch becomes a kernel only if no kernel was traced, since a run with
  /// counters is often a second run of the same program.
  void add_counter(const Record& kernel, std::int64_t dispatch, std::string_view counter, double value);

  Json finish();

 private:
  void add(Record& record, Event event);
  void add_work(Record& record, Event event);

  TraceWriter writer_;
  bool has_kernels_ = false;
  std::map<std::pair<std::int64_t, std::int64_t>, Record> counted_;
  std::map<std::pair<std::int64_t, std::string>, std::uint32_t> counter_tracks_;
};

}  // namespace wafer::rocprof_sdk
