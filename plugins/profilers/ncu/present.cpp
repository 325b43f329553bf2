#include <algorithm>
#include <cctype>
#include <filesystem>

#include <fmt/ranges.h>
#include <wafer/figure.hpp>

#include "commands.hpp"
#include "model.hpp"
#include "names.hpp"
#include "occupancy.hpp"
#include "wording.hpp"

namespace wafer::ncu {
namespace {

constexpr std::size_t kKernelsInFull = 3;

Json percent(const Json& row, const char* key) {
  return number(row, key) ? roofline::percent(member(row, key)) : quantity({}, "%");
}
std::string percent_text(const Json& row, const char* key) {
  return number(row, key) ? text(percent(row, key), "brief") : "not collected";
}
Json micros(const Json& row, const char* key) {
  return quantity(number(row, key) ? Json(*number(row, key) * 1e3) : Json(), "ns");
}

// A figure with more words for people.
Json with_words(Json cell, const std::string& more) {
  if (!member(cell, "value").is_null() && !more.empty()) cell.as_object()["brief"] = text(cell, "brief") + more;
  return cell;
}

Json metric_cell(const Json& value) {
  if (value.is_array())
    return abridged(plain(value), counted(static_cast<double>(value.get_array().size()), "instance"));
  if (value.is_null()) return abridged("", "no data");
  return value.is_double() ? Object{{"value", value}, {"brief", fmt::format("{:.2f}", value.get_double())}} : value;
}

void add_figures(Report& report, const Json& launch, const std::string& title) {
  const Json& limits = member(launch, "occupancy");
  const Json& roof = member(launch, "roofline");
  const std::string shrink = cuda::describe_shrinking(limits);
  std::vector<std::string> stalls, resources;
  for (const Json& stall : items(launch, "stalls")) {
    if (number(stall, "share_pct") >= 5)
      stalls.push_back(fmt::format("{} {:.0f}%", text(stall, "reason"), *number(stall, "share_pct")));
  }
  if (number(launch, "registers_per_thread"))
    resources.push_back(plain(member(launch, "registers_per_thread")) + " registers");
  if (const auto bytes = number(launch, "shared_bytes")) resources.push_back(size_text(*bytes) + " of shared memory");
  const auto stack = number(launch, "stack_bytes"), local = number(launch, "local_accesses");
  const std::string frame = stack ? "a stack frame of " + size_text(*stack) : "";
  const std::string place =
      roof.is_null() ? "not collected"
      : !(number(roof, "achieved_tflops") > 0)
          ? "it has no FP32 or FP64 arithmetic"
          : fmt::format(
                "{} {} TFLOPS at {} FLOP/byte, {} of the {} roof{}", rounded(*number(roof, "achieved_tflops")),
                text(roof, "dtype"),
                number(roof, "arithmetic_intensity") ? rounded(*number(roof, "arithmetic_intensity")) : "unbounded",
                percent_text(roof, "pct_of_roofline"), text(roof, "bound"),
                number(launch, "tensor_pipe_pct") >= 1 ? ", without the tensor cores' work" : "");
  report.fields(
      {{"Duration", micros(launch, "duration_us")},
       {"Launch",
        Json(fmt::format(
            "grid {}, block {}{}", plain(member(launch, "grid")), plain(member(launch, "block")),
            number(launch, "waves_per_sm") ? fmt::format(", {:.2f} waves", *number(launch, "waves_per_sm")) : ""))},
       {"NVTX", text_or_null(fmt::format("{}", fmt::join(texts(launch, "nvtx"), " > ")))},
       {"Compute",
        with_words(
            percent(launch, "compute_throughput_pct"),
            number(launch, "tensor_pipe_pct") >= 1 ? ", tensor cores " + percent_text(launch, "tensor_pipe_pct") : "")},
       {"Memory",
        with_words(percent(launch, "memory_throughput_pct"),
                   fmt::format(": DRAM {}, L2 {}, L1 {}", percent_text(launch, "dram_throughput_pct"),
                               percent_text(launch, "l2_throughput_pct"), percent_text(launch, "l1_throughput_pct")))},
       {"Busiest", member(member(launch, "busiest"), "name")},
       {"Occupancy", limits.is_null()
                         ? percent(launch, "achieved_occupancy_pct")
                         : Json(fmt::format("{}at most {}, limited by {}",
                                            number(launch, "achieved_occupancy_pct")
                                                ? percent_text(launch, "achieved_occupancy_pct") + " of "
                                                : "",
                                            percent_text(limits, "theoretical_pct"), cuda::describe_limit(limits)))},
       {"One more block", text_or_null(shrink.empty() ? "" : "needs " + shrink)},
       {"Resources", text_or_null(fmt::format("{}", fmt::join(resources, ", ")))},
       {"Spills",
        Json(local == 0 || (!local && stack == 0) ? "none"
             : local ? fmt::format("{:.0f} accesses to local memory{}", *local, stack ? ", with " + frame : "")
             : stack ? frame + "; its use was not collected"
                     : "not collected")},
       {"Hit rates",
        Json(number(launch, "l2_hit_rate_pct") ? fmt::format("L1 {}, L2 {}", percent_text(launch, "l1_hit_rate_pct"),
                                                             percent_text(launch, "l2_hit_rate_pct"))
                                               : "not collected")},
       {"Stalls", Json(items(launch, "stalls").empty() ? "not collected" : fmt::format("{}", fmt::join(stalls, ", ")))},
       {"Roofline", Json(place)}},
      title);
}

std::string place_of(const Json& row) {
  return text(row, "file").empty() ? ""
                                   : fmt::format("{}:{}", std::filesystem::path(text(row, "file")).filename().string(),
                                                 plain(member(row, "line")));
}

Report::Row spot_cells(const Json& row) {
  std::vector<std::string> notes;
  for (const auto& [reason, count] : entries(row, "stalls")) {
    const double share = count.is_number() ? 100 * count.to_number<double>() / number(row, "samples").value_or(1) : 0;
    if (notes.empty() || (notes.size() < 2 && share >= 20))
      notes.push_back(fmt::format("{} {:.0f}%", std::string(reason), share));
  }
  if (number(row, "excess_sectors") > 0) notes.push_back(plain(member(row, "excess_sectors")) + " excess sectors");
  if (number(row, "excess_passes") > 0) notes.push_back(plain(member(row, "excess_passes")) + " conflicts");
  return {number(row, "share_pct") ? percent(row, "share_pct") : Json(),
          Json(fmt::format("{}", fmt::join(notes, ", "))), Json(place_of(row))};
}

void add_source(Report& report, const Json& source, const std::string& which) {
  if (source.is_null()) return;
  add_top(report, items(source, "lines"), 0, "Hottest lines" + which, {"Samples", "Why", "Line", "Source"},
          [](const Json& row) {
            Report::Row cells = spot_cells(row);
            cells.push_back(member(row, "text"));
            return cells;
          });
  add_top(report, items(source, "instructions"), 0,
          fmt::format("Hottest instructions{}, of {} samples", which, plain(member(source, "total_samples"))),
          {"Samples", "Why", "Line", "Offset", "SASS", "PTX"}, [](const Json& row) {
            Report::Row cells = spot_cells(row);
            cells.insert(cells.end(), {Json(fmt::format("{:#06x}", *integer(row, "offset"))), member(row, "sass"),
                                       name_cell(member(row, "ptx"), 60)});
            return cells;
          });
  std::vector<std::string> mix;
  for (const Json& row : items(source, "opcodes")) {
    if (mix.size() < 8)
      mix.push_back(fmt::format("{} {:.0f}%", text(row, "opcode"),
                                100 * *number(row, "executed") / sum_of(items(source, "opcodes"), "executed")));
  }
  report.fields({{"Executed", text_or_null(fmt::format("{}", fmt::join(mix, ", ")))}});
  for (const std::string& note : texts(source, "notes")) report.paragraph(note);
}

void add_raw(Report& report, const Json& launch, const Json& units) {
  const std::string which = " of launch " + plain(member(launch, "id"));
  for (const Json& section : items(launch, "sections")) {
    add_top(report, items(section, "metrics"), 0, text(section, "title") + which, {"Figure", "Value", "Unit", "Metric"},
            [](const Json& row) {
              return Report::Row{member(row, "label"), metric_cell(member(row, "value")), member(row, "unit"),
                                 member(row, "name")};
            });
    std::vector<Report::Finding> rules;
    for (const Json& rule : items(launch, "rules")) {
      if (member(rule, "section") != member(section, "id")) continue;
      const std::string speedup =
          number(rule, "speedup_pct")
              ? fmt::format(" ({} speedup {:.1f}%)", text(rule, "speedup_type"), *number(rule, "speedup_pct"))
              : "";
      rules.push_back({text(rule, "type") == "INF" ? Tone::neutral : Tone::warning,
                       fmt::format("{} {}{}", text(rule, "type"), text(rule, "title"), speedup), text(rule, "text")});
    }
    report.findings(rules, "Nsight Compute's rules for " + text(section, "id"));
  }
  std::vector<Report::Row> rows;
  for (const auto& [metric, value] : entries(launch, "metrics"))
    rows.push_back({Json(metric), metric_cell(value), member(units, metric)});
  report.table({"Metric", "Value", "Unit"}, rows, "Metrics" + which);
}

void add_overview(Report& report, const Json& data, const std::map<std::int64_t, const Json*>& by_id, std::size_t top) {
  const Array& groups = items(data, "groups");
  const auto cells = [](const Json& launch) {
    return Report::Row{percent(launch, "compute_throughput_pct"), percent(launch, "memory_throughput_pct"),
                       number(launch, "achieved_occupancy_pct") ? percent(launch, "achieved_occupancy_pct") : Json(),
                       member(launch, "registers_per_thread"),
                       items(launch, "findings").empty() ? Json() : member(items(launch, "findings").front(), "kind")};
  };
  if (groups.size() > 1) {
    add_top(report, groups, top, "Kernels, with the figures of each one's longest launch",
            {"Total", "Share", "Launches", "Longest", "Compute", "Memory", "Occupancy", "Registers", "First finding",
             "Kernel"},
            [&](const Json& group) {
              Report::Row row = cells(*by_id.at(*integer(group, "longest_launch")));
              row.insert(row.begin(),
                         {micros(group, "total_us"), number(group, "share_pct") ? percent(group, "share_pct") : Json(),
                          member(group, "count"), member(group, "longest_launch")});
              row.push_back(name_cell(member(group, "name"), 48));
              return row;
            });
  } else if (by_id.size() > 1) {
    add_top(report, items(data, "kernels"), top, "Launches",
            {"Launch", "Duration", "Blocks", "Compute", "Memory", "Occupancy", "Registers", "First finding"},
            [&](const Json& launch) {
              Report::Row row = cells(launch);
              row.insert(row.begin(),
                         {member(launch, "id"), micros(launch, "duration_us"), member(launch, "grid_size")});
              return row;
            });
  }
}

}  // namespace

std::string finding_text(const Json& finding) {
  std::string title = text(finding, "title");
  if (!title.empty()) title[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(title[0])));
  const auto gain = number(finding, "gain_pct");
  return fmt::format("{}{}. {}", title, gain ? fmt::format(" (could save about {}%)", *gain) : "",
                     text(finding, "evidence"));
}

Report present_report(const Json& data, const Json& options) {
  const Array& groups = items(data, "groups");
  const auto top = static_cast<std::size_t>(integer(options, "top").value_or(10));
  std::map<std::int64_t, const Json*> by_id;
  for (const Json& launch : items(data, "kernels")) by_id[*integer(launch, "id")] = &launch;

  Report report;
  report.headline(Tone::neutral, "PROFILE",
                  fmt::format("{} of {}{}", counted(static_cast<double>(by_id.size()), "launch", "launches"),
                              groups.size() == 1 ? brief_name(text(groups.front(), "name"))
                                                 : counted(static_cast<double>(groups.size()), "kernel"),
                              text(data, "gpu").empty() ? "" : " on " + text(data, "gpu")));
  std::vector<Report::Finding> findings;
  for (const Json& finding : items(data, "findings")) {
    const std::string whose = groups.size() == 1 ? ""
                                                 : fmt::format("{}, launch {}: ", gist(text(finding, "kernel")),
                                                               plain(member(finding, "launch")));
    findings.push_back({text(finding, "kind").ends_with("_roof") ? Tone::good : Tone::warning,
                        whose + finding_text(finding), text(finding, "advice")});
  }
  report.findings(findings, "What to look at next");
  add_overview(report, data, by_id, top);

  std::vector<const Json*> in_full;
  for (const Json& group : groups) in_full.push_back(by_id.at(*integer(group, "longest_launch")));
  if (top > 0) in_full.resize(std::min({in_full.size(), kKernelsInFull, top}));
  if (!items(options, "launch").empty()) {
    in_full.clear();
    for (const auto& entry : by_id) in_full.push_back(entry.second);
  }
  for (const Json* launch : in_full) {
    add_figures(report, *launch,
                fmt::format("Launch {}: {}", plain(member(*launch, "id")), brief_name(text(*launch, "name"))));
    add_source(report, member(*launch, "source"), " of launch " + plain(member(*launch, "id")));
  }
  for (const auto& entry : by_id) add_raw(report, *entry.second, member(data, "units"));

  const Json& hottest = *by_id.at(*integer(groups.front(), "longest_launch"));
  if (!items(hottest, "not_collected").empty() && number(hottest, "grid_size") > 0) {
    report.fields({{"Not collected", Json(fmt::format("{}", fmt::join(texts(hottest, "not_collected"), ", ")))},
                   {"To collect it", "wafer nvidia ncu profile --set full -- COMMAND"}});
  }
  return report;
}

}  // namespace wafer::ncu
