#include "ranges.hpp"

#include <algorithm>
#include <unordered_map>

namespace wafer::trace {

Row process_of(const Trace& trace, Row slice) {
  const Track& track = trace.tracks[trace.slices.track[slice]];
  return track.thread == kNoRow ? track.process : trace.threads[track.thread].process;
}

std::string range_name(std::string_view name) {
  return std::string(name.substr(0, std::min(name.find(", seq = "), name.find(", op_id = "))));
}

// Early PyTorch wrote its steps as operators, and its modules have no role.
Ranges::Ranges(const Trace& trace, const std::function<bool(std::string_view)>& is_wanted) : trace_(trace) {
  std::unordered_map<std::uint32_t, bool> answers;
  for (const Row row : trace.slices_where(
           [](Role role) { return role == Role::annotation || role == Role::op || role == Role::none; })) {
    const auto [answer, is_new] = answers.try_emplace(trace.slices.name[row]);
    if (is_new) answer->second = is_wanted(trace.name_of(row));
    if (!answer->second) continue;
    std::vector<Row>& ranges = by_process_[process_of(trace, row)];
    if (ranges.empty() || trace.slices.end(row) > trace.slices.end(ranges.back())) ranges.push_back(row);
  }
}

Row Ranges::find(const std::vector<Row>& ranges, std::int64_t ts) const {
  const auto later = std::ranges::upper_bound(ranges, ts, {}, [&](Row row) { return trace_.slices.ts[row]; });
  return later == ranges.begin() || trace_.slices.end(later[-1]) < ts ? kNoRow : later[-1];
}

std::vector<Row> Ranges::assign(const std::vector<Work>& works) const {
  std::vector<Row> found(works.size(), kNoRow);
  if (by_process_.empty()) return found;
  const bool has_launches = std::ranges::any_of(works, [](const Work& work) { return work.launch != kNoRow; });
  std::unordered_map<Row, Row> last_on_stream;
  for (std::size_t i = 0; i < works.size(); ++i) {
    const Work& work = works[i];
    Row& last = last_on_stream.try_emplace(work.stream, kNoRow).first->second;
    if (!has_launches) {
      last = find(by_process_.begin()->second, work.ts);
    } else if (work.launch != kNoRow) {
      const auto ranges = by_process_.find(process_of(trace_, work.launch));
      last = ranges == by_process_.end() ? kNoRow : find(ranges->second, trace_.slices.ts[work.launch]);
    }
    found[i] = last;
  }
  return found;
}

}  // namespace wafer::trace
