#include "ranks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "collective.hpp"
#include "flops.hpp"

namespace wafer::trace {
namespace {

// The order is trusted if this share of the pairs that it makes run at the same time.
constexpr double kOverlapping = 0.9;
// On one clock, the ranks of a ring end this close together.
constexpr double kEndsWithinNs = 50'000;

// A rank that only sends a little can be done before the others begin.
bool may_leave_early(const std::string& kind) {
  return !kind.starts_with("all-") && kind != "reduce-scatter" && kind != "barrier";
}

}  // namespace

// What was launched before the recording began differs from rank to rank, and has no size.
void Ranks::add(const Digest& digest, Row device, const std::string& name, std::int64_t world_size) {
  const std::int64_t base = std::clamp<std::int64_t>(digest.fact("baseTimeNanoseconds").value_or(0), 0, kMaxTime);
  const bool has_launches = std::ranges::any_of(digest.works, [](const Work& work) { return work.launch != kNoRow; });
  std::map<Row, bool> has_begun;
  std::map<Key, std::vector<Call>> found;
  for (const Work& work : digest.works) {
    if (work.device != device) continue;
    const bool counts = has_begun[work.stream] |= work.launch != kNoRow || !has_launches;
    if (digest.kernels[work.kernel].use() != Use::communication) continue;
    if (!counts) {
      unlaunched_ += {1, work.dur};
      continue;
    }
    const Collective facts = read_collective(digest, work, world_size);
    const Key key{facts.group, facts.members, facts.kind};
    series_[key].group_size = std::max(series_[key].group_size, facts.group_size);
    origin_ = origin_.value_or(base + work.ts);
    const auto start = static_cast<double>(static_cast<long double>(base + work.ts) - *origin_);
    found[key].push_back(
        {start, start + static_cast<double>(work.dur), start, work.dur, work.dur, facts.bytes, ranks_.size()});
  }
  ranks_.push_back({name, find_offset(found)});
  for (const auto& [key, calls] : found) merge(key, calls);
}

std::vector<std::size_t> Ranks::by_end(const Series& series) {
  std::vector<std::size_t> order(series.calls.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(series.calls[i].first_end, i); });
  return order;
}

std::vector<std::size_t> Ranks::match_by_time(const Series& series, const std::vector<Call>& calls, double offset) {
  const std::vector<std::size_t> order = by_end(series);
  std::vector<bool> is_taken(order.size());
  std::vector<std::size_t> places;
  for (const Call& call : calls) {
    const double end = call.first_end + offset;
    const auto distance = [&](std::size_t i) { return std::abs(series.calls[i].first_end - end); };
    const auto later =
        std::ranges::lower_bound(order, end, {}, [&](std::size_t i) { return series.calls[i].first_end; });
    std::size_t best = kNew;
    for (auto near = later - (later != order.begin()); near != order.end() && near <= later; ++near) {
      if (!is_taken[*near] && series.calls[*near].meets(call, offset) &&
          (best == kNew || distance(*near) < distance(best)))
        best = *near;
    }
    if (best != kNew) is_taken[best] = true;
    places.push_back(best);
  }
  return places;
}

// A clock is moved if its rank's collectives all end as much later than the others', or if that lets more of them meet.
double Ranks::find_offset(const std::map<Key, std::vector<Call>>& found) {
  std::vector<double> gaps;
  for (const auto& [key, calls] : found) {
    if (may_leave_early(std::get<2>(key))) continue;
    const Series& series = series_[key];
    const std::vector<std::size_t> order = by_end(series);
    for (std::size_t i = 0; i < std::min(order.size(), calls.size()); ++i)
      gaps.push_back(series.calls[order[i]].first_end - calls[i].first_end);
  }
  if (gaps.empty()) return 0;
  std::ranges::sort(gaps);
  const auto strangers = [&](double offset) {
    std::ptrdiff_t count = 0;
    for (const auto& [key, calls] : found) {
      if (!may_leave_early(std::get<2>(key)))
        count += std::ranges::count(match_by_time(series_[key], calls, offset), kNew);
    }
    return count;
  };
  const double median = gaps[gaps.size() / 2], spread = gaps[3 * gaps.size() / 4] - gaps[gaps.size() / 4];
  const bool is_steady = gaps.size() >= 3 && std::abs(median) > std::max(kEndsWithinNs, 4 * spread);
  return strangers(median) < strangers(0) + is_steady ? median : 0;
}

void Ranks::merge(const Key& key, const std::vector<Call>& calls) {
  Series& series = series_[key];
  Rank& rank = ranks_.back();
  std::vector<std::size_t> places = by_end(series);
  double meeting = 0;
  for (std::size_t i = 0; i < std::min(places.size(), calls.size()); ++i)
    meeting += may_leave_early(std::get<2>(key)) || series.calls[places[i]].meets(calls[i], rank.offset);
  if (places.size() != calls.size() || meeting < kOverlapping * static_cast<double>(calls.size()))
    places = match_by_time(series, calls, rank.offset);

  std::vector<bool>& taken = series.takers[ranks_.size() - 1];
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Call own = calls[i];
    own.start_sum = own.last_start += rank.offset;
    own.first_end += rank.offset;
    rank.start_sum += own.start_sum;
    if (places[i] == kNew) {
      places[i] = series.calls.size();
      series.calls.push_back(own);
    } else {
      Call& all = series.calls[places[i]];
      all = {std::max(all.last_start, own.last_start),
             std::min(all.first_end, own.first_end),
             all.start_sum + own.start_sum,
             std::min(all.shortest, own.shortest),
             plus(all.total_ns, own.total_ns),
             std::max(all.bytes, own.bytes),
             own.last_start > all.last_start ? own.last_rank : all.last_rank,
             all.ranks + 1};
    }
    taken.resize(series.calls.size());
    taken[places[i]] = true;
  }
}

Array Ranks::list_collectives() const {
  struct Sums {
    Tally all;
    std::size_t ranks = 0;
    double latency = 0, wait = 0;
  };
  Array rows;
  for (const auto& [key, series] : series_) {
    const auto& [group, members, kind] = key;
    std::map<std::optional<std::int64_t>, Sums> by_size;
    for (const Call& call : series.calls) {
      Sums& sums = by_size[call.bytes];
      sums.all += {1, call.total_ns};
      sums.ranks = std::max(sums.ranks, call.ranks);
      sums.latency += static_cast<double>(call.shortest);
      sums.wait += call.wait();
    }
    for (const auto& [bytes, sums] : by_size) {
      const double latency = sums.latency / static_cast<double>(sums.all.count);
      const bool has_rate = bytes && latency > 0;
      const double rate = has_rate ? static_cast<double>(*bytes) / latency : 0;
      const auto factor = bus_factor(kind, series.group_size);
      Object row = sums.all.after({{"name", kind},
                                   {"group", text_or_null(group)},
                                   {"group_size", series.group_size > 0 ? Json(series.group_size) : Json()},
                                   {"ranks", sums.ranks},
                                   {"bytes", bytes ? Json(*bytes) : Json()}});
      row.insert({{"latency_ns", latency},
                  {"wait_ns", sums.ranks > 1 ? roofline::count_json(sums.wait) : Json()},
                  {"algorithm_gbps", has_rate ? Json(rate) : Json()},
                  {"bus_gbps", has_rate && factor ? Json(rate * *factor) : Json()}});
      rows.push_back(std::move(row));
    }
  }
  return greatest_first(std::move(rows));
}

Array Ranks::list_ranks() const {
  struct Sums {
    std::int64_t matched = 0, times_last = 0;
    double last_starts = 0, caused = 0;
  };
  std::vector<Sums> all(ranks_.size());
  for (const auto& [key, series] : series_) {
    for (const Call& call : series.calls) {
      all[call.last_rank].times_last += call.wait() > 0;
      all[call.last_rank].caused += call.wait();
    }
    for (const auto& [rank, taken] : series.takers) {
      for (std::size_t i = 0; i < taken.size(); ++i) {
        all[rank].matched += taken[i] && series.calls[i].ranks > 1;
        all[rank].last_starts += taken[i] ? series.calls[i].last_start : 0;
      }
    }
  }
  if (std::ranges::all_of(all, [](const Sums& sums) { return sums.matched == 0; })) return {};
  Array rows;
  for (const Sums& sums : all) {
    const Rank& rank = ranks_[rows.size()];
    rows.push_back(Object{{"rank", rank.name},
                          {"collectives", sums.matched},
                          {"times_last", sums.times_last},
                          {"wait_caused_ns", roofline::count_json(sums.caused)},
                          {"wait_ns", roofline::count_json(sums.last_starts - rank.start_sum)},
                          {"clock_offset_ns", roofline::count_json(rank.offset)}});
  }
  return greatest_first(std::move(rows), "wait_caused_ns");
}

void Ranks::write(Object& data, Array& warnings) const {
  data["collectives"] = list_collectives();
  data["collectives_without_launch"] = unlaunched_.to_json();
  data["stragglers"] = list_ranks();
  std::size_t all = 0, partial = 0;
  for (const auto& [key, series] : series_) {
    all += series.calls.size();
    for (const Call& call : series.calls) partial += call.ranks < series.takers.size();
  }
  if (partial == 0) return;
  warnings.emplace_back(fmt::format(
      "{} of {} collectives are missing from some ranks' traces, so their waiting is not all known", partial, all));
}

}  // namespace wafer::trace
