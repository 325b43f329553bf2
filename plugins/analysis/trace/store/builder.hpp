#pragma once

#include <filesystem>

#include "trace.hpp"

namespace wafer::trace {

/// Fills a trace from one or more readers. A reader may be anyone's, so every index that it sends is checked.
class Builder {
 public:
  explicit Builder(Trace& trace) : trace_(trace) {}

  /// `file` is the one that the batch's arguments may lie in.
  void add(const wafer_trace_batch& batch, const std::filesystem::path& file);
  /// Takes the result of a reader, after its last batch.
  void describe(const Json& result);
  /// Joins beginnings to ends, sorts and nests.
  void finish();

 private:
  /// A beginning, whose slice is `row`, or an end, whose arguments are.
  struct Mark {
    std::int64_t ts;
    Row track;
    Row row;
    std::uint32_t order;
    bool is_end;
    /// Among those of the same time.
    bool goes_late = false;
  };

  void add_slice(const wafer_trace_batch& batch, std::size_t i, Row track, Row arg_set);
  void add_flow(const wafer_trace_batch& batch, std::size_t i, Row track);
  Row process(std::int64_t pid);
  Row thread(std::int64_t pid, std::int64_t tid);
  Track read_track(const Json& description);
  void match_marks();
  void match_marks_of_track(std::span<Mark> marks);
  void assign_roles();

  Trace& trace_;
  /// The trace's numbers for the strings of the batch at hand.
  std::vector<std::uint32_t> strings_;
  Column<Mark> marks_;
  Row last_slice_ = kNoRow;
  /// How many tracks the reader at hand has used.
  std::uint64_t tracks_used_ = 0;
  std::map<std::int64_t, Row> processes_;
  std::map<std::pair<std::int64_t, std::int64_t>, Row> threads_;
};

}  // namespace wafer::trace
