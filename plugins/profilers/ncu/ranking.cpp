#include "ranking.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "commands.hpp"
#include "overview.hpp"

namespace wafer::ncu {
namespace {

constexpr std::size_t kMaxFindings = 3;

}  // namespace

Array group_launches(const Array& launches) {
  std::map<std::string, std::vector<const Json*>> by_name;
  double all = 0;
  for (const Json& launch : launches) {
    by_name[text(launch, "mangled_name") + text(launch, "name")].push_back(&launch);
    all += number(launch, "duration_us").value_or(0);
  }
  Array groups;
  for (auto& [key, same] : by_name) {
    std::ranges::sort(same, {}, [](const Json* launch) {
      return std::pair(number(*launch, "duration_us"), -*number(*launch, "id"));
    });
    std::vector<double> times;
    double total = 0;
    for (const Json* launch : same) {
      if (number(*launch, "duration_us")) total += times.emplace_back(*number(*launch, "duration_us"));
    }
    const auto timed = [&](double value) { return times.empty() ? Json() : or_null(value); };
    groups.push_back(Object{
        {"name", member(*same.back(), "name")},
        {"count", same.size()},
        {"total_us", timed(total)},
        {"median_us", times.empty() ? Json() : Json((times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2)},
        {"share_pct", timed(100 * total / all)},
        {"longest_launch", member(*same.back(), "id")}});
  }
  std::ranges::sort(groups, {}, [](const Json& group) {
    return std::pair(-number(group, "total_us").value_or(-1), number(group, "longest_launch"));
  });
  return groups;
}

Array rank_findings(const Array& launches, const Json& hottest) {
  struct Sum {
    double saving = 0, longest = -1;
    std::int64_t launches = 0;
    Json finding;
  };
  std::map<std::pair<std::string, std::string>, Sum> sums;
  Json leading;
  double all = 0;
  for (const Json& launch : launches) {
    const double us = number(launch, "duration_us").value_or(0);
    all += us;
    for (const Json& finding : items(launch, "findings")) {
      Sum& sum = sums[{text(launch, "name"), text(finding, "title")}];
      sum.saving += us * number(finding, "gain_pct").value_or(0) / 100;
      ++sum.launches;
      if (us <= sum.longest) continue;
      sum.longest = us;
      (sum.finding = finding)
          .as_object()
          .insert({{"kernel", member(launch, "name")}, {"launch", member(launch, "id")}});
    }
    if (member(launch, "id") == member(hottest, "longest_launch") && !items(launch, "findings").empty())
      leading = member(items(launch, "findings").front(), "title");
  }
  std::vector<std::pair<double, Json>> order;
  for (auto& [key, sum] : sums) {
    const bool is_hottest = key.first == text(hottest, "name"), has_gain = number(sum.finding, "gain_pct").has_value();
    sum.finding.as_object()["launches"] = sum.launches;
    sum.finding.as_object()["saving_us"] = has_gain && all > 0 ? Json(sum.saving) : Json();
    if (is_hottest || sum.saving >= all / 100)
      order.emplace_back(is_hottest && !has_gain && leading == Json(key.second) ? INFINITY : sum.saving, sum.finding);
  }
  std::ranges::sort(order, std::greater(),
                    [](const auto& entry) { return std::pair(entry.first, number(entry.second, "gain_pct")); });
  Array ranked;
  std::set<std::string> kinds;
  std::set<std::size_t> chosen;
  for (const bool may_repeat : {false, true}) {
    for (std::size_t i = 0; i < order.size() && chosen.size() < kMaxFindings; ++i) {
      if (kinds.insert(text(order[i].second, "kind")).second || may_repeat) chosen.insert(i);
    }
  }
  for (const std::size_t i : chosen) ranked.push_back(std::move(order[i].second));
  return ranked;
}

Array recommend(const Array& findings) {
  Array lines;
  for (const Json& finding : findings) {
    if (lines.size() < kMaxFindings) lines.emplace_back(finding_text(finding) + " " + text(finding, "advice"));
  }
  return lines;
}

}  // namespace wafer::ncu
