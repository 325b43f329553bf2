#include "idle.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "digest/ranges.hpp"

namespace wafer::trace {
namespace {

// Queued kernels follow one another within a few microseconds. One that takes longer waits for something.
constexpr std::int64_t kLatencyNs = 30'000;
// No operator takes this long to launch its kernel, so the host was doing something else.
constexpr std::int64_t kHostWorkNs = 1'000'000;
// The clocks of a host and a GPU differ by about this much.
constexpr std::int64_t kSkewNs = 10'000;
// A stretch has so many launches, and ends when the host has been ahead for as many in a row.
constexpr std::int64_t kStretchLaunches = 10;
constexpr Row kMaxLookBack = 2000;

// "load 190" and "load 200" are one place in the code.
std::string general_name(const Trace& trace, Row slice) {
  std::string name = range_name(trace.name_of(slice));
  const std::size_t last = name.find_last_not_of("0123456789");
  if (trace.slices.role[slice] == Role::annotation && last != std::string::npos && last + 1 < name.size() &&
      (name[last] == ' ' || name[last] == '#'))
    name.replace(last + 1, std::string::npos, "N");
  return name;
}

std::string around(const Trace& trace, Row slice) {
  std::string name;
  for (Row row = trace.slices.parent[slice], climbed = 0; row != kNoRow && climbed < 64; ++climbed) {
    const Role role = trace.slices.role[row];
    // aten::item says more than the aten::_local_scalar_dense inside it.
    const bool is_wider = role == Role::op && trace.name_of(row).starts_with("aten::");
    if (is_wider || (name.empty() && (role == Role::op || role == Role::annotation))) name = general_name(trace, row);
    row = trace.slices.parent[row];
  }
  return name;
}

// A copy into pageable memory blocks too, whatever its call is named.
std::vector<Row> blocking_calls(const Digest& digest, const Rules& rules) {
  const Trace& trace = *digest.trace;
  std::unordered_map<std::uint32_t, bool> answers;
  std::vector<Row> calls;
  for (const Row row : trace.slices_where([](Role role) { return role == Role::api; })) {
    const auto [answer, is_new] = answers.try_emplace(trace.slices.name[row]);
    if (is_new) answer->second = rules.blocking.find(trace.name_of(row)) != nullptr;
    if (answer->second) calls.push_back(row);
  }
  for (const Work& work : digest.works) {
    const Kernel& kernel = digest.kernels[work.kernel];
    if (work.launch != kNoRow && kernel.role == Role::memcpy && kernel.name.ends_with("Pageable)"))
      calls.push_back(work.launch);
  }
  // The runtime's call stands for the driver's inside it.
  std::erase_if(calls, [&](Row row) {
    const Row parent = trace.slices.parent[row];
    return trace.slices.dur[row] < 0 || (parent != kNoRow && trace.slices.role[parent] == Role::api);
  });
  std::ranges::sort(calls, {}, [&](Row row) { return std::pair(trace.slices.end(row), row); });
  calls.erase(std::unique(calls.begin(), calls.end()), calls.end());
  return calls;
}

class Explainer {
 public:
  Explainer(const Digest& digest, const Rules& rules)
      : trace_(*digest.trace),
        slices_(trace_.slices),
        calls_(blocking_calls(digest, rules)),
        gpus_(digest.devices.size()) {
    idle_.devices.resize(gpus_.size());
    for (const Row call : calls_) {
      const Idle::Place place{trace_.name_of(call), around(trace_, call), source_of(trace_, call)};
      waits_.emplace_back(&idle_.waits[place])->blocked += {1, slices_.dur[call]};
    }
  }

  void add(const Work& work) {
    Gpu& gpu = gpus_[work.device];
    IdleTimes times;
    if (gpu.busy_until != INT64_MIN && work.ts > gpu.busy_until) {
      times = judge(gpu, work);
      idle_.devices[work.device] += times;
      idle_.steps[{work.device, work.step}] += times;
    }
    gpu.busy_until = std::max(gpu.busy_until, work.end());
    extend_stretch(gpu, work, times);
  }

  Idle finish() {
    for (Gpu& gpu : gpus_) close_stretch(gpu);
    return std::move(idle_);
  }

 private:
  struct Gpu {
    std::int64_t busy_until = INT64_MIN;
    /// How far ahead the host would be if it had not waited in `wait`.
    std::int64_t lost_lead = 0;
    Idle::Wait* wait = nullptr;
    Stretch stretch;
    std::int64_t queued_in_a_row = 0;
  };

  IdleTimes judge(Gpu& gpu, const Work& work) {
    IdleTimes times;
    const std::int64_t gap = work.ts - gpu.busy_until;
    if (work.launch == kNoRow) {
      times.ns[kUnknown] = gap;
    } else if (slices_.end(work.launch) <= gpu.busy_until) {
      times.ns[gap < kLatencyNs ? kLatency : kDependency] = gap;
      gpu.lost_lead = 0;
    } else {
      // What was launched early in a long gap and yet did not start has waited for something else.
      const std::int64_t queued = work.ts - std::min(work.ts, slices_.end(work.launch));
      times.ns[kDependency] = queued >= kHostWorkNs ? queued : 0;
      const std::int64_t late = gap - times.ns[kDependency];
      note_waits(gpu, work);
      const std::int64_t avoidable = times.ns[kSynchronisation] = std::min(late, gpu.lost_lead);
      gpu.lost_lead -= avoidable;
      if (avoidable > 0) gpu.wait->idle_ns += avoidable;
      times.ns[late < kHostWorkNs ? kLaunch : kHost] = late - avoidable;
      if (times.ns[kHost] > 0) idle_.host_work[host_work(work, gpu.busy_until, late)] += {1, times.ns[kHost]};
    }
    return times;
  }

  // The calls that lasted until the GPU had run dry.
  void note_waits(Gpu& gpu, const Work& work) {
    auto call =
        std::ranges::lower_bound(calls_, gpu.busy_until - kSkewNs, {}, [&](Row row) { return slices_.end(row); });
    for (; call != calls_.end() && slices_.end(*call) <= work.ts; ++call) {
      const std::int64_t waited = std::min(gpu.busy_until - slices_.ts[*call], slices_.dur[*call]);
      if (waited <= gpu.lost_lead || process_of(trace_, *call) != process_of(trace_, work.launch)) continue;
      gpu.lost_lead = waited;
      gpu.wait = waits_[static_cast<std::size_t>(call - calls_.begin())];
    }
  }

  // The shortest slice of the process that fills half of the gap. Every such slice holds the gap's middle.
  std::string host_work(const Work& work, std::int64_t start, std::int64_t length) const {
    const auto last = static_cast<Row>(std::ranges::upper_bound(slices_.ts, start + length / 2) - slices_.ts.begin());
    const auto fills_half = [&](Row row) {
      return std::min(slices_.end(row), start + length) - length / 2 >= std::max(slices_.ts[row], start);
    };
    std::set<Row> tracks;
    Row best = kNoRow;
    for (Row next = last; next > 0 && last - next < kMaxLookBack; --next) {
      Row row = next - 1;
      const bool is_hosts =
          !is_gpu_work(slices_.role[row]) && process_of(trace_, row) == process_of(trace_, work.launch);
      if (!is_hosts || !tracks.insert(slices_.track[row]).second) continue;
      while (row != kNoRow && !fills_half(row)) row = slices_.parent[row];
      if (row != kNoRow && slices_.dur[row] > 0 && (best == kNoRow || slices_.dur[row] < slices_.dur[best])) best = row;
    }
    if (best == kNoRow) return {};
    return trace_.name_of(best).starts_with("ProfilerStep#") ? "" : general_name(trace_, best);
  }

  void extend_stretch(Gpu& gpu, const Work& work, const IdleTimes& times) {
    const std::int64_t starved = times.ns[kLaunch];
    if (times.total() - starved >= kHostWorkNs || (starved == 0 && ++gpu.queued_in_a_row == kStretchLaunches))
      close_stretch(gpu);
    if (starved == 0) return;
    Stretch& stretch = gpu.stretch;
    const std::int64_t queued = std::exchange(gpu.queued_in_a_row, 0);
    stretch.launches += stretch.first ? queued + 1 : 1;
    if (!stretch.first) stretch = {work.ts - starved, 0, 0, 1, &work};
    stretch.end = gpu.busy_until;
    stretch.idle_ns += starved;
  }

  void close_stretch(Gpu& gpu) {
    const Stretch stretch = std::exchange(gpu.stretch, {});
    if (stretch.launches >= kStretchLaunches && 4 * stretch.idle_ns >= stretch.end - stretch.ts)
      idle_.stretches.push_back(stretch);
  }

  const Trace& trace_;
  const Slices& slices_;
  /// In order of their ends, each with its row of the result.
  std::vector<Row> calls_;
  std::vector<Idle::Wait*> waits_;
  std::vector<Gpu> gpus_;
  Idle idle_;
};

}  // namespace

IdleTimes& IdleTimes::operator+=(const IdleTimes& other) {
  std::ranges::transform(ns, other.ns, ns.begin(), plus);
  return *this;
}

std::int64_t IdleTimes::total() const { return std::accumulate(ns.begin(), ns.end(), std::int64_t{0}, plus); }

Object IdleTimes::to_json() const {
  Object times;
  for (std::size_t cause = 0; cause < ns.size(); ++cause) times[kCauseNames[cause]] = ns[cause];
  return times;
}

Idle explain_idle(const Digest& digest, const Rules& rules) {
  Explainer explainer(digest, rules);
  for (const Work& work : digest.works) explainer.add(work);
  return explainer.finish();
}

}  // namespace wafer::trace
