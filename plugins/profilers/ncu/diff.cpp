#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/ranges.h>
#include <wafer/figure.hpp>

#include "commands.hpp"
#include "names.hpp"
#include "wording.hpp"

namespace wafer::ncu {
namespace {

// A figure that moves less than this share has not changed.
constexpr double kNoise = 0.02;
constexpr const char* kLastWay = "the only one left";

struct Figure {
  const char *key, *label, *unit;
};
constexpr Figure kFigures[] = {
    {"compute_throughput_pct", "Compute", "%"},   {"memory_throughput_pct", "Memory", "%"},
    {"dram_throughput_pct", "DRAM", "%"},         {"tensor_pipe_pct", "Tensor cores", "%"},
    {"dram_bytes", "DRAM traffic", "bytes"},      {"l1_hit_rate_pct", "L1 hit rate", "%"},
    {"l2_hit_rate_pct", "L2 hit rate", "%"},      {"instructions", "Instructions", ""},
    {"achieved_occupancy_pct", "Occupancy", "%"}, {"theoretical_occupancy_pct", "Most occupancy", "%"},
    {"registers_per_thread", "Registers", ""},    {"shared_bytes", "Shared memory", "bytes"},
    {"local_accesses", "Local accesses", ""},     {"grid_size", "Blocks", ""},
    {"block_size", "Threads in each", ""}};

/// All the launches of one kernel, and the one with the median time.
struct Kernel {
  const Json* group;
  const Json* typical;
  bool is_paired = false;
};

std::vector<Kernel> list_kernels(const Json& report) {
  std::map<std::string, std::vector<const Json*>> by_name;
  for (const Json& launch : items(report, "kernels")) by_name[text(launch, "name")].push_back(&launch);
  std::vector<Kernel> kernels;
  for (const Json& group : items(report, "groups")) {
    const auto distance = [&](const Json* launch) {
      return std::abs(number(*launch, "duration_us").value_or(INFINITY) - number(group, "median_us").value_or(0));
    };
    kernels.push_back({&group, std::ranges::min(by_name.at(text(group, "name")), {}, distance)});
  }
  return kernels;
}

Array only_in(const Json& launch, const Json& other) {
  Array findings;
  if (!number(launch, "duration_us") || !number(other, "duration_us")) return findings;
  for (const Json& finding : items(launch, "findings")) {
    const auto is_same = [&](const Json& theirs) { return member(theirs, "kind") == member(finding, "kind"); };
    if (std::ranges::none_of(items(other, "findings"), is_same)) findings.push_back(finding);
  }
  return findings;
}

Object side_of(const Kernel& kernel) {
  return {{"name", member(*kernel.group, "name")},
          {"launch", member(*kernel.typical, "id")},
          {"count", member(*kernel.group, "count")},
          {"total_ns",
           number(*kernel.group, "total_us") ? Json(std::round(*number(*kernel.group, "total_us") * 1e3)) : Json()},
          {"median_ns",
           number(*kernel.group, "median_us") ? Json(std::round(*number(*kernel.group, "median_us") * 1e3)) : Json()}};
}

Object compare_pair(const Kernel& a, const Kernel& b, const char* way) {
  Array changes;
  const auto add = [&](const std::string& name, std::optional<double> before, std::optional<double> after,
                       const char* unit) {
    const double floor = unit == std::string("%") ? 1 : 0;
    if (before && after && std::abs(*after - *before) > std::max(floor, kNoise * std::max(*before, *after)))
      changes.push_back(Object{{"name", name}, {"a", *before}, {"b", *after}, {"unit", unit}});
  };
  for (const auto& [key, label, unit] : kFigures) add(label, number(*a.typical, key), number(*b.typical, key), unit);
  for (const Json& before : items(*a.typical, "stalls")) {
    for (const Json& after : items(*b.typical, "stalls")) {
      if (member(before, "reason") == member(after, "reason"))
        add("Stall " + text(before, "reason"), number(before, "share_pct"), number(after, "share_pct"), "%");
    }
  }
  // A finding cannot come or go for want of the figures that show it.
  const bool is_comparable = member(*a.typical, "not_collected") == member(*b.typical, "not_collected");
  const auto before = number(*a.group, "median_us"), after = number(*b.group, "median_us");
  return {{"name", member(*b.group, "name")},
          {"matched_by", way},
          {"a", side_of(a)},
          {"b", side_of(b)},
          {"change_pct", before > 0 && after ? Json(100 * (*after - *before) / *before) : Json()},
          {"changes", changes},
          {"same_sections", is_comparable},
          {"findings_gone", only_in(*a.typical, *b.typical)},
          {"findings_new", only_in(*b.typical, *a.typical)}};
}

// A kernel that is being tuned changes its template's arguments, and then its name.
Array pair_kernels(std::vector<Kernel>& a, std::vector<Kernel>& b) {
  Array pairs;
  const auto unpaired = [](const std::vector<Kernel>& side) {
    return std::ranges::count(side, false, &Kernel::is_paired);
  };
  for (const std::string way : {"name", "function", kLastWay}) {
    if (way == kLastWay && (unpaired(a) != 1 || unpaired(b) != 1)) break;
    for (Kernel& left : a) {
      const auto right = std::ranges::find_if(b, [&](const Kernel& other) {
        return !left.is_paired && !other.is_paired && member(*left.typical, way) == member(*other.typical, way);
      });
      if (right == b.end()) continue;
      left.is_paired = right->is_paired = true;
      pairs.push_back(compare_pair(left, *right, way.c_str()));
    }
  }
  return pairs;
}

Report present_diff(const Json& data, double before, double after, std::size_t top) {
  Report report;
  const auto is_timed = [](const Json& pair) { return number(pair, "change_pct").has_value(); };
  const auto change = number(data, "change_pct");
  if (!change) {
    report.headline(Tone::warning, "NO MATCH", "No kernel has a time in both reports.");
  } else {
    report.headline(after < before   ? Tone::good
                    : after > before ? Tone::warning
                                     : Tone::neutral,
                    after < before   ? "FASTER"
                    : after > before ? "SLOWER"
                                     : "SAME",
                    fmt::format("B takes {}, against {} in A ({:+.1f}%), for one launch of {}", time_text(after),
                                time_text(before), *change,
                                counted(static_cast<double>(std::ranges::count_if(items(data, "operations"), is_timed)),
                                        "kernel")));
  }
  std::size_t shown = 0;
  for (const Json& pair : items(data, "operations")) {
    if (top > 0 && shown++ == top) break;
    const Json &a = member(pair, "a"), &b = member(pair, "b");
    const std::string title = member(a, "name") == member(b, "name")
                                  ? brief_name(text(a, "name"))
                                  : brief_name(text(a, "name")) + " to " + brief_name(text(b, "name"));
    std::vector<Report::Finding> findings;
    for (const Json& one : items(pair, "findings_gone"))
      findings.push_back({Tone::good, "Gone: " + text(one, "title") + "."});
    for (const Json& one : items(pair, "findings_new"))
      findings.push_back({Tone::warning, "New: " + finding_text(one), text(one, "advice")});
    std::vector<Report::Row> rows{{"Duration", time_of(a, "median_ns"), time_of(b, "median_ns")}};
    for (const Json& row : items(pair, "changes")) {
      const auto cell = [&](const char* side) {
        return text(row, "unit").empty() ? member(row, side) : quantity(member(row, side), text(row, "unit"));
      };
      rows.push_back({member(row, "name"), cell("a"), cell("b")});
    }
    report.findings(findings, "Findings for " + title).table({"Figure", "A", "B"}, rows, title);
  }
  const auto names = [&](const char* key) {
    std::vector<std::string> all = texts(data, key);
    std::ranges::transform(all, all.begin(), brief_name);
    return text_or_null(fmt::format("{}", fmt::join(all, "\n")));
  };
  return report.fields({{"A", member(member(data, "a"), "name")},
                        {"B", member(member(data, "b"), "name")},
                        {"Only in A", names("only_in_a")},
                        {"Only in B", names("only_in_b")}});
}

}  // namespace

Result diff(const Context& context, const Json& request) {
  const Json& options = member(request, "options");
  const auto read = [&](const std::string& side) -> Json {
    const Json& launches = member(options, "launch-" + side);
    return read_report(context, text(request, side),
                       Object{{"kernel", member(options, "kernel")}, {"launch", launches}});
  };
  const Json a = read("a"), b = read("b");
  std::vector<Kernel> left = list_kernels(a), right = list_kernels(b);
  Object data{{"operations", pair_kernels(left, right)}, {"families", Array()}};

  double before = 0, after = 0;
  Array warnings;
  for (const Json& pair : data["operations"].as_array()) {
    if (!flag(pair, "same_sections") && warnings.empty())
      warnings.emplace_back(
          "the reports have different sections, so a finding may have come or gone only for that reason");
    const std::string name = brief_name(text(pair, "name"));
    if (text(pair, "matched_by") == kLastWay)
      warnings.emplace_back(fmt::format("{} and {} are paired only because no others are left",
                                        brief_name(text(member(pair, "a"), "name")), name));
    if (!number(pair, "change_pct")) {
      warnings.emplace_back(name + " has no time on one side, and is not counted");
      continue;
    }
    before += *number(member(pair, "a"), "median_ns");
    after += *number(member(pair, "b"), "median_ns");
  }
  if (member(a, "gpu") != member(b, "gpu"))
    warnings.emplace_back(fmt::format("A is from {}, and B from {}", plain(member(a, "gpu")), plain(member(b, "gpu"))));
  for (const auto& [side, report, kernels] : {std::tuple(std::string("a"), &a, &left), {"b", &b, &right}}) {
    data[side] = Object{
        {"name", member(request, side + "_name")}, {"file", member(*report, "file")}, {"gpu", member(*report, "gpu")}};
    Array& alone = data["only_in_" + side].emplace_array();
    for (const Kernel& kernel : *kernels) {
      if (!kernel.is_paired) alone.push_back(member(*kernel.group, "name"));
    }
    warnings.insert(warnings.end(), items(*report, "warnings").begin(), items(*report, "warnings").end());
  }
  data.insert({{"change_pct", before > 0 ? Json(100 * (after - before) / before) : Json()}, {"warnings", warnings}});
  Report report = present_diff(data, before, after, static_cast<std::size_t>(integer(options, "top").value_or(10)));
  return {std::move(data), std::move(report)};
}

}  // namespace wafer::ncu
