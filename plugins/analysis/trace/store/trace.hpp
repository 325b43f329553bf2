// The one model of a trace. Nothing that stands on it knows a file format.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <wafer/json.hpp>
#include <wafer/trace_writer.hpp>

#include "arguments.hpp"
#include "column.hpp"

namespace wafer::trace {

/// A row of one of the model's tables.
using Row = std::uint32_t;
inline constexpr Row kNoRow = UINT32_MAX;

/// Times lie within this of zero, so a start plus a duration cannot overflow. It is 146 years.
inline constexpr std::int64_t kMaxTime = (std::int64_t{1} << 62) - 1;

/// A slice's row is its id. They are in order of time, and of two that start together the longer comes first.
///
/// The parent is the innermost slice of the track that holds all of it. One that only partly overlaps another stays on
/// its track. A `dur` of -1 means that it never ends.
struct Slices {
  Column<std::int64_t> ts, dur;
  /// Numbers in `Trace::strings`.
  Column<std::uint32_t> name, category;
  Column<Row> track, arg_set, detail, parent;
  Column<std::uint32_t> depth;
  Column<Role> role;
  /// Marks the slices without which the rest would nest.
  std::vector<bool> overlaps;

  Row size() const { return static_cast<Row>(ts.size()); }
  std::int64_t end(Row row) const { return dur[row] == -1 ? INT64_MAX : ts[row] + std::max<std::int64_t>(dur[row], 0); }
};

/// What only launches and GPU work have.
struct Detail {
  std::int64_t correlation = kAbsent;
  std::int64_t device = kAbsent;
  std::int64_t stream = kAbsent;
  std::int64_t bytes = kAbsent;
  bool operator==(const Detail&) const = default;
};

struct Sample {
  std::int64_t ts;
  double value;
  Row track;
  /// Its place in the file.
  Row order;
};

/// One end of a flow, not yet joined to the other.
struct FlowEvent {
  std::int64_t ts;
  std::int64_t id;
  std::uint32_t name, category;
  /// The slice itself where the reader named it, and otherwise the track.
  Row place;
  EventKind kind;
  Bind bind;
};

struct Process {
  std::int64_t pid;
  std::string name, label;
};

struct Thread {
  std::int64_t tid;
  Row process;
  std::string name;
};

struct Track {
  enum class Type { thread, process, global, counter };
  /// Gives a role to the slices with no category whose names start so.
  struct Rule {
    std::string prefix;
    Role role;
  };

  Type type;
  std::string name, unit;
  Row thread = kNoRow, process = kNoRow, parent = kNoRow;
  /// A correlation joins only slices whose tracks have the same scope.
  std::int64_t scope = 0;
  /// For GPU work that does not say.
  std::int64_t device = kAbsent, stream = kAbsent;
  std::vector<Rule> rules;
  Role role_if_correlated = Role::none;
};

struct StatValue {
  std::string severity, explanation, where;
  std::uint64_t value = 0;
};

struct Trace {
  explicit Trace(std::function<bool()> cancelled) : arguments(std::move(cancelled)) {}
  Trace(const Trace&) = delete;

  std::vector<std::string> files;
  /// Traces beside those, which were taken for the same run in another format.
  std::vector<std::string> other_files;
  std::string format;

  StringTable strings;
  Slices slices;
  Column<Detail> details;
  Arguments arguments;
  /// In order of time.
  Column<Sample> samples;
  Column<FlowEvent> flow_events;
  std::vector<Track> tracks;
  std::vector<Thread> threads;
  std::vector<Process> processes;
  std::map<std::int64_t, std::string> devices;
  /// The first and the last time of any slice or sample.
  std::optional<std::pair<std::int64_t, std::int64_t>> bounds;

  /// As the readers gave them.
  Array totals, metadata;
  std::map<std::string, StatValue> stats;
  std::vector<std::string> warnings;

  std::string_view name_of(Row slice) const { return strings[slices.name[slice]]; }

  Detail detail_of(Row slice) const {
    Detail detail = slices.detail[slice] == kNoRow ? Detail() : details[slices.detail[slice]];
    if (detail.device == kAbsent) detail.device = tracks[slices.track[slice]].device;
    if (detail.stream == kAbsent) detail.stream = tracks[slices.track[slice]].stream;
    return detail;
  }

  void count(const Stat& stat, std::uint64_t amount = 1, const std::string& where = {}) {
    if (amount == 0) return;
    const StatValue first{std::string(stat.severity), std::string(stat.explanation), where};
    stats.try_emplace(std::string(stat.name), first).first->second.value += amount;
  }

  /// The slices whose role passes a test.
  template <typename Test>
  std::vector<Row> slices_where(Test test) const {
    std::vector<Row> rows;
    for (Row row = 0; row < slices.size(); ++row) {
      if (test(slices.role[row])) rows.push_back(row);
    }
    return rows;
  }
};

}  // namespace wafer::trace
