#include "links.hpp"

#include <algorithm>
#include <tuple>

namespace wafer::trace {
namespace {

/// Finds slices by their track and a time.
class Finder {
 public:
  explicit Finder(const Trace& trace) : slices_(trace.slices), by_track_(trace.tracks.size()) {
    for (Row row = 0; row < slices_.size(); ++row) by_track_[slices_.track[row]].push_back(row);
  }

  Row slice_of(const FlowEvent& event) const {
    if (event.bind == Bind::last_sent) return event.place;
    const std::vector<Row>& rows = by_track_[event.place];
    const auto start = [&](Row row) { return slices_.ts[row]; };
    if (event.bind == Bind::next) {
      const auto next = std::ranges::lower_bound(rows, event.ts, {}, start);
      return next == rows.end() ? kNoRow : *next;
    }
    const auto later = std::ranges::upper_bound(rows, event.ts, {}, start);
    Row row = later == rows.begin() ? kNoRow : *(later - 1);
    while (row != kNoRow && slices_.end(row) < event.ts) row = slices_.parent[row];
    return row;
  }

 private:
  const Slices& slices_;
  std::vector<std::vector<Row>> by_track_;
};

struct FlowEnd {
  std::uint32_t category, name;
  std::int64_t id, ts;
  EventKind kind;
  Row slice;

  auto flow() const { return std::tie(id, category, name); }
  auto order() const { return std::tie(id, category, name, ts, kind, slice); }
};

// The ends of one flow, in order of time. Once it has a start, an end does not close it, since a graph's launch has
// an end for each kernel.
void join(std::span<const FlowEnd> ends, std::vector<Flow>& flows) {
  // A GPU's clock may run a little behind, which puts a kernel before its launch.
  const auto first_start = std::ranges::find(ends, EventKind::flow_start, &FlowEnd::kind);
  Row from = first_start == ends.end() ? kNoRow : first_start->slice;
  for (const FlowEnd& end : ends) {
    if (end.kind != EventKind::flow_start && from != kNoRow && end.slice != kNoRow && from != end.slice) {
      flows.push_back({from, end.slice});
    }
    if (end.kind != EventKind::flow_end) {
      from = end.slice;
    } else if (first_start == ends.end()) {
      from = kNoRow;
    }
  }
}

struct Call {
  std::int64_t scope, correlation;
  Row slice;

  auto key() const { return std::pair(scope, correlation); }
  auto operator<=>(const Call&) const = default;
};

}  // namespace

const std::vector<Flow>& Links::flows() const {
  if (flows_) return *flows_;
  const Finder finder(trace_);
  std::vector<FlowEnd> ends;
  ends.reserve(trace_.flow_events.size());
  for (const FlowEvent& event : trace_.flow_events) {
    ends.push_back({event.category, event.name, event.id, event.ts, event.kind, finder.slice_of(event)});
  }
  std::ranges::sort(ends, {}, &FlowEnd::order);

  std::vector<Flow> found;
  for (auto first = ends.begin(); first != ends.end();) {
    const auto last = std::find_if(first, ends.end(), [&](const FlowEnd& end) { return end.flow() != first->flow(); });
    join({first, last}, found);
    first = last;
  }
  std::ranges::sort(found, {}, [](const Flow& flow) { return std::pair(flow.from, flow.to); });
  return flows_.emplace(std::move(found));
}

Row Links::launch_of(Row work) const {
  if (!launches_.empty()) return launches_[work];
  const Slices& slices = trace_.slices;
  const auto call_of = [&](Row row) {
    return row == kNoRow ? Call{0, kAbsent, row}
                         : Call{trace_.tracks[slices.track[row]].scope, trace_.detail_of(row).correlation, row};
  };

  // The runtime's call stands for the driver's inside it.
  std::vector<Call> calls;
  for (const Row row : trace_.slices_where([](Role role) { return role == Role::api; })) {
    const Call call = call_of(row);
    const Row parent = slices.parent[row];
    const bool is_inner = call_of(parent).key() == call.key() && parent != kNoRow && slices.role[parent] == Role::api;
    if (call.correlation != kAbsent && !is_inner) calls.push_back(call);
  }
  std::ranges::sort(calls);

  std::vector<Row> launches(slices.size(), kNoRow);
  std::vector<bool> is_unsure(slices.size());
  for (const Row row : trace_.slices_where(is_gpu_work)) {
    const auto same = std::ranges::equal_range(calls, call_of(row).key(), {}, &Call::key);
    is_unsure[row] = same.size() > 1 || call_of(row).correlation == kAbsent;
    if (same.empty()) continue;
    const auto later = std::ranges::upper_bound(same, row, {}, &Call::slice);
    launches[row] = (later == same.begin() ? later : later - 1)->slice;
  }
  if (std::find(is_unsure.begin(), is_unsure.end(), true) != is_unsure.end()) {
    for (const auto& [from, to] : flows()) {
      if (is_unsure[to] && slices.role[from] == Role::api) launches[to] = from;
    }
  }
  launches_ = std::move(launches);
  return launches_[work];
}

// Parents will not do: a Python function that overlaps an operator hides it from what starts later.
Row Links::around(Row call, Role role, std::vector<Row>& cache) const {
  if (call == kNoRow) return kNoRow;
  if (!cache.empty()) return cache[call];
  const Slices& slices = trace_.slices;
  cache.assign(slices.size(), kNoRow);
  std::vector<std::vector<Row>> stacks(trace_.tracks.size());
  for (Row first = 0, last = 0; first < slices.size(); first = last) {
    // All that starts at one time opens before any of its calls is looked at.
    for (; last < slices.size() && slices.ts[last] == slices.ts[first]; ++last) {
      if (slices.role[last] == role) stacks[slices.track[last]].push_back(last);
    }
    for (Row row = first; row < last; ++row) {
      if (slices.role[row] != Role::api) continue;
      std::vector<Row>& open = stacks[slices.track[row]];
      const std::int64_t needed = slices.ts[row] + (slices.dur[row] > 0);
      while (!open.empty() && slices.end(open.back()) < needed) open.pop_back();
      if (!open.empty()) cache[row] = open.back();
    }
  }
  return cache[call];
}

}  // namespace wafer::trace
