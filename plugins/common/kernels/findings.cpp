#include "findings.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

namespace wafer::kernels {
namespace {

constexpr std::size_t kMaxFindings = 3;

}  // namespace

Array rank_findings(const Array& launches, const Json& hottest) {
  struct Sum {
    double saving = 0, longest = 0;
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
      if (++sum.launches > 1 && us <= sum.longest) continue;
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

std::string finding_text(const Json& finding) {
  std::string title = text(finding, "title");
  if (!title.empty()) title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
  const auto gain = number(finding, "gain_pct");
  return fmt::format("{}{}. {}", title, gain ? fmt::format(" (could save about {}%)", *gain) : "",
                     text(finding, "evidence"));
}

Report::Finding show_finding(const std::string& whose, const Json& finding) {
  return {text(finding, "kind").ends_with("_roof") ? Tone::good : Tone::warning, whose + finding_text(finding),
          text(finding, "advice")};
}

}  // namespace wafer::kernels
