#include "roofs.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "gpus.hpp"
#include "model.hpp"

namespace wafer::evaluate {
namespace {

void analyse_cases(const Context& context, Object& result, const std::string& hardware) {
  const roofline::Gpus gpus(context);
  const roofline::Formulas formulas(context);
  const roofline::Choice choice = roofline::choose_gpu(gpus, member(result["environment"], "device"), hardware);
  Array& warnings = result["warnings"].as_array();
  // Nobody asked for a roofline of a GPU that the table lacks.
  if (!choice.gpu) return context.log(choice.warning);
  if (!choice.warning.empty()) warnings.emplace_back(choice.warning);

  for (Json& item : result["cases"].as_array()) {
    if (member(item, "work").is_null()) continue;
    const roofline::Work work = roofline::work_of(formulas, member(item, "work"));
    const auto ns = choice.is_the_device ? number(member(item, "benchmark"), "kernel_ns") : std::nullopt;
    const roofline::Ceilings ceilings = roofline::ceilings_for(*choice.gpu, work, ns);
    Object analysis = roofline::analyse(&ceilings, work.flops(), work.bytes(), ns);
    const auto beyond = roofline::beyond_peak(analysis);
    if (beyond) {
      warnings.emplace_back(fmt::format(
          "{} ({}). The kernel does less work than the reference, or in a narrower type, or not all of it was timed.",
          *beyond, text(item, "name")));
    }
    for (const auto& [key, value] : work.to_json()) analysis[key] = value;
    analysis["beats_hardware"] = beyond.has_value();
    item.as_object()["roofline"] = std::move(analysis);
  }
}

}  // namespace

void check_hardware(const Context& context, const std::string& hardware) {
  if (!hardware.empty()) roofline::Gpus(context).named(hardware);
}

void add_rooflines(const Context& context, Object& result, const std::string& hardware) {
  try {
    const auto has_work = [](const Json& item) { return !member(item, "work").is_null(); };
    if (std::ranges::any_of(result["cases"].as_array(), has_work)) analyse_cases(context, result, hardware);
  } catch (const Error& error) {
    if (error.status() != WAFER_BAD_INPUT) throw;
    result["warnings"].as_array().emplace_back(fmt::format("there is no roofline: {}", error.what()));
  }
  for (Json& item : result["cases"].as_array()) {
    item.as_object().erase("work");
    item.as_object().emplace("roofline", nullptr);
  }
}

void report_rooflines(Report& report, const Json& result) {
  std::vector<Report::Row> rows;
  std::string hardware;
  bool has_share = false;
  for (const Json& item : items(result, "cases")) {
    const Json& analysis = member(item, "roofline");
    if (analysis.is_null()) continue;
    hardware = text(analysis, "hardware");
    has_share = number(analysis, "achieved_memory_bw_tbps").has_value();
    const auto least_ms = number(analysis, "lower_bound_ms");
    Json limit = member(analysis, "bottleneck");
    if (member(analysis, "flops").is_null()) limit = "unknown, as the FLOPs are";
    if (flag(analysis, "beats_hardware")) limit = tinted("beats the hardware", Tone::bad);
    rows.push_back({member(item, "name"), quantity(least_ms ? Json(*least_ms * 1e6) : Json(), "ns"), limit});
    if (!has_share) continue;
    rows.back().insert(rows.back().begin() + 1, {roofline::percent(member(analysis, "pct_of_roofline")),
                                                 roofline::percent(member(analysis, "compute_pct_of_peak")),
                                                 roofline::percent(member(analysis, "memory_bw_pct_of_peak"))});
  }
  std::vector<std::string> columns{"Case", "Lower bound", "Limit"};
  if (has_share) columns.insert(columns.begin() + 1, {"Of roofline", "Of compute", "Of memory"});
  report.table(columns, rows, "Roofline of " + hardware + ", for the reference's work");
}

}  // namespace wafer::evaluate
