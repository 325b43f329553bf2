#include <algorithm>

#include <fmt/ranges.h>
#include <wafer/figure.hpp>

#include "commands.hpp"
#include "model.hpp"
#include "names.hpp"

namespace wafer::baseline {
namespace {

constexpr std::size_t kNameWidth = 60;
constexpr std::size_t kMaxRows = 20;

Json time_of(const Json& owner, const char* key, double to_ns) {
  const auto value = number(owner, key);
  return quantity(value ? Json(*value * to_ns) : Json(), "ns");
}

std::string sizes_text(const Json& sizes, const char* separator) {
  std::vector<std::string> parts;
  for (const Json& size : sizes.as_array()) parts.push_back(plain(size));
  return fmt::format("{}", fmt::join(parts, separator));
}

Json flops_cell(const Json& variant) {
  const Json& flops = member(variant, "flops");
  if (!flops.is_int64()) return flops.is_null() ? Json("unknown") : flops;
  std::string digits = plain(flops);
  for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
  return Object{{"value", flops}, {"brief", digits}};
}

Json kernel_name(const Json& kernel) {
  return kernel.is_null() ? Json() : abridged(text(kernel, "name"), shorten(text(kernel, "name"), kNameWidth));
}

std::string counted(std::string title, std::size_t all) {
  return all > kMaxRows ? title += fmt::format(" ({} of {})", kMaxRows, all) : title;
}

void add_operators(Report& report, const Array& operators, const std::string& title) {
  std::vector<Report::Row> rows;
  for (const Json& call : operators) {
    if (rows.size() == kMaxRows) break;
    std::string indent;
    for (std::int64_t level = 0; level < integer(call, "depth").value_or(0); ++level) indent += "· ";
    rows.push_back({time_of(call, "duration_us", 1e3), time_of(call, "self_us", 1e3),
                    abridged(text(call, "name"), indent + text(call, "name"))});
  }
  report.table({"Time", "Own", "Operator"}, rows, counted(title, operators.size()));
}

void add_dispatch(Report& report, const Json& variant, bool is_cpu, const std::string& which) {
  is_cpu ? add_operators(report, items(variant, "operators"), "Operators, under the profiler" + which)
         : add_kernels(report, items(variant, "kernels"), "Dispatched kernels" + which);
}

void add_single(Report& report, const Json& result) {
  const Json& timing = member(result, "timing");
  const Json& bytes = member(result, "bytes");
  add_dispatch(report, result, text(result, "device") == "cpu", "");
  if (!timing.is_null()) {
    report.fields({{"Median", time_of(timing, "median_ms", 1e6)},
                   {"Min", time_of(timing, "min_ms", 1e6)},
                   {"Max", time_of(timing, "max_ms", 1e6)},
                   {"Deviation", time_of(timing, "std_ms", 1e6)}},
                  fmt::format("Time of {} runs{}", plain(member(timing, "runs")),
                              text(result, "device") == "cpu" ? " on the CPU" : ""));
  }
  report.fields({{"FLOPs", flops_cell(result)},
                 {"Bytes in", quantity(member(bytes, "input"), "bytes")},
                 {"Bytes out", quantity(member(bytes, "output"), "bytes")},
                 {"Together", quantity(member(bytes, "total"), "bytes")}},
                "Work");
  const Json& analysis = member(result, "roofline");
  const std::string type = text(analysis, "dtype").empty() ? "" : ", " + text(analysis, "dtype");
  report.fields(roofline::describe(analysis),
                text(analysis, "hardware").empty() ? "Roofline" : "Roofline of " + text(analysis, "hardware") + type);
}

void add_several(Report& report, const Json& result) {
  const Json& first = member(result, "roofline");
  const bool has_share = number(first, "pct_of_roofline").has_value();
  const bool has_gpu = !text(first, "hardware").empty();
  std::vector<std::string> columns{"Type", "Mode", "Median", "Min", "Max", "Deviation", "Bytes", "FLOPs"};
  if (has_gpu)
    columns.insert(columns.end(), {has_share ? "Of roofline" : text(first, "hardware") + " at best", "Limit"});
  std::vector<Report::Row> rows;
  for (const Json& variant : items(result, "variants")) {
    const Json& timing = member(variant, "timing");
    const Json& analysis = member(variant, "roofline");
    rows.push_back({member(variant, "dtype"), member(variant, "mode"), time_of(timing, "median_ms", 1e6),
                    time_of(timing, "min_ms", 1e6), time_of(timing, "max_ms", 1e6), time_of(timing, "std_ms", 1e6),
                    quantity(member(member(variant, "bytes"), "total"), "bytes"), flops_cell(variant)});
    if (!has_gpu) continue;
    rows.back().push_back(has_share ? roofline::percent(member(analysis, "pct_of_roofline"))
                                    : time_of(analysis, "lower_bound_ms", 1e6));
    rows.back().push_back(member(analysis, "bottleneck"));
  }
  report.table(columns, rows);
  for (const Json& variant : items(result, "variants")) {
    add_dispatch(report, variant, text(result, "device") == "cpu",
                 fmt::format(": {}, {}", text(variant, "dtype"), text(variant, "mode")));
  }
}

std::string conclusion(const Json& result) {
  const Json& analysis = member(result, "roofline");
  const auto ms = number(member(result, "timing"), "median_ms");
  std::string line = text(result, "operation");
  if (items(result, "variants").size() > 1) return line;
  if (ms)
    line += fmt::format(" takes {}{}", time_text(*ms * 1e6), text(result, "device") == "cpu" ? " on the CPU" : "");
  if (const Json& share = member(analysis, "pct_of_roofline"); !share.is_null()) {
    return line + fmt::format(", {} of the roofline of {}", text(roofline::percent(share), "brief"),
                              text(analysis, "hardware"));
  }
  const auto least = number(analysis, "lower_bound_ms");
  return least ? line + fmt::format("; {} would need at least {}", text(analysis, "hardware"), time_text(*least * 1e6))
               : line;
}

}  // namespace

void add_kernels(Report& report, const Array& kernels, const std::string& title) {
  std::vector<Report::Row> rows;
  for (const Json& kernel : kernels) {
    if (rows.size() == kMaxRows) break;
    const auto sizes = [&](const char* key) {
      return member(kernel, key).is_null() ? Json() : Json(sizes_text(member(kernel, key), ","));
    };
    const Json launches =
        Object{{"value", member(kernel, "launches")}, {"brief", fmt::format("{:.3g}", *number(kernel, "launches"))}};
    rows.push_back({time_of(kernel, "duration_us", 1e3), roofline::percent(member(kernel, "share_pct")), launches,
                    sizes("grid"), sizes("block"), member(kernel, "registers_per_thread"), member(kernel, "library"),
                    kernel_name(kernel)});
  }
  report.table({"Time", "Share", "Launches", "Grid", "Block", "Registers", "Library", "Kernel"}, rows,
               counted(title, kernels.size()));
}

Report report_baseline(const Json& result) {
  Report report;
  report.headline(Tone::neutral, flag(result, "cached") ? "CACHED" : "BASELINE", conclusion(result));
  items(result, "variants").size() > 1 ? add_several(report, result) : add_single(report, result);

  std::vector<std::string> shapes;
  for (const auto& [name, sizes] : entries(result, "shapes")) {
    const std::string own = text(member(result, "tensor_dtypes"), name);
    shapes.push_back(
        fmt::format("{}=[{}]{}", std::string(name), sizes_text(sizes, ", "), own.empty() ? "" : ":" + own));
  }
  const Json& device = member(member(result, "environment"), "device");
  const bool is_cpu = text(result, "device") == "cpu";
  const bool lacks_gpu = is_cpu && text(member(result, "roofline"), "hardware").empty();
  report.fields(
      {{"Shapes", text_or_null(fmt::format("{}", fmt::join(shapes, " ")))},
       {"Type", items(result, "variants").size() > 1 ? Json() : member(result, "dtype")},
       {"Device", Json((is_cpu ? "CPU, not a GPU: " : "") + text(device, "name"))},
       {"Target", text(result, "target") == "local" ? Json() : member(result, "target")},
       {"Timing", member(device, "method")},
       {"PyTorch", member(member(result, "environment"), "torch")},
       {"Cached", flag(result, "cached")
                      ? Json("measured at " + text(result, "measured_at") + "; --no-cache measures anew")
                      : Json()},
       {"Next", lacks_gpu ? Json("--hardware H100 gives that GPU's lower bound, and --target runs on one") : Json()}});
  return report;
}

}  // namespace wafer::baseline
