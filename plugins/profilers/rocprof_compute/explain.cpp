// Shows how metrics are worked out.
#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "names.hpp"
#include "wording.hpp"

namespace wafer::rocprof_compute {
namespace {

const Formulas::Metric& metric_named(const Formulas& formulas, const std::string& typed) {
  if (const auto place = formulas.find_metric(typed)) return formulas.metrics()[*place];
  std::vector<const Formulas::Metric*> whole, partly;
  for (const Formulas::Metric& metric : formulas.metrics()) {
    if (metric.panel.empty()) continue;
    if (boost::iequals(metric.name(), typed)) whole.push_back(&metric);
    if (matches_part(metric.name(), typed) || matches_part(metric.id, typed)) partly.push_back(&metric);
  }
  const auto& found = whole.empty() ? partly : whole;
  if (found.size() == 1) return *found.front();
  if (found.empty())
    throw usage_error(fmt::format("there is no metric '{}'", typed),
                      "'wafer amd rocprof-compute list-metrics' shows them.");
  std::vector<std::string> names;
  names.reserve(found.size());
  for (const Formulas::Metric* metric : found) names.push_back(fmt::format("{} ({})", metric->id, metric->name()));
  throw usage_error(fmt::format("'{}' fits {} metrics", typed, found.size()),
                    fmt::format("Name one: {}.", fmt::join(names, ", ")));
}

std::string formula_text(const Formulas& formulas, const Formulas::Metric& metric) {
  const auto part = [&](std::size_t slot, const char* loose) {
    const std::string& whole = formulas.slots()[slot].formula->text();
    return whole.find_first_of(loose) == std::string::npos || !metric.per ? whole : fmt::format("({})", whole);
  };
  std::string ratio = part(metric.value, "+-");
  if (metric.per) ratio += " / " + (formulas.slots()[*metric.per].formula ? part(*metric.per, "+-*/") : "ns");
  return metric.then ? fmt::format("{}, where x = {}", metric.then->text(), ratio) : ratio;
}

// Each slot that a formula reads comes before those that it reads in turn.
void gather(const Formulas& formulas, const Expression& formula, std::vector<std::size_t>& slots) {
  for (const std::size_t slot : formula.variables()) {
    if (std::ranges::count(slots, slot) > 0 || formulas.slots()[slot].name == "x") continue;
    slots.push_back(slot);
    if (const auto& own = formulas.slots()[slot].formula) gather(formulas, *own, slots);
  }
}

std::vector<std::size_t> inputs_of(const Formulas& formulas, const Formulas::Metric& metric) {
  std::vector<std::size_t> slots;
  for (const auto slot : {std::optional(metric.value), metric.per, metric.peak}) {
    if (slot && formulas.slots()[*slot].formula) gather(formulas, *formulas.slots()[*slot].formula, slots);
  }
  if (metric.then) gather(formulas, *metric.then, slots);
  return slots;
}

}  // namespace

void warn_of_absent_counters(const Totals& totals, const std::vector<double>& metrics, Array& warnings) {
  const Formulas& formulas = totals.formulas();
  std::set<std::string> absent;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (!std::isnan(metrics[i])) continue;
    for (const std::size_t slot : inputs_of(formulas, formulas.metrics()[i])) {
      const Formulas::Slot& input = formulas.slots()[slot];
      if (input.is_counter && std::isnan(totals.sum(slot)) && formulas.is_in_users_file(input.name))
        absent.insert(input.name);
    }
  }
  if (absent.empty()) return;
  warnings.emplace_back(fmt::format("{} names counters that the workload lacks, which leaves figures unknown: {}",
                                    formulas.source(), fmt::join(absent, ", ")));
}

Object explain_metric(const Totals& totals, const std::string& typed) {
  const Formulas& formulas = totals.formulas();
  const Formulas::Metric& metric = metric_named(formulas, typed);
  Array inputs;
  for (const std::size_t slot : inputs_of(formulas, metric)) {
    const Formulas::Slot& input = formulas.slots()[slot];
    const bool is_constant = !std::isnan(totals.constants()[slot]);
    inputs.push_back(Object{{"name", input.name},
                            {"kind", input.is_counter ? "counter"
                                     : input.formula  ? "term"
                                                      : "given"},
                            {"formula", input.formula ? Json(input.formula->text()) : Json()},
                            {"mean", or_null(is_constant ? totals.constants()[slot] : totals.mean(slot))},
                            {"sum", is_constant ? Json() : or_null(totals.sum(slot))}});
  }
  return {{"id", metric.id},
          {"name", metric.name()},
          {"value", or_null(totals.metrics()[static_cast<std::size_t>(&metric - formulas.metrics().data())])},
          {"unit", text(*metric.entry, "unit")},
          {"formula", formula_text(formulas, metric)},
          {"aggregate", metric.is_total                        ? "total"
                        : totals.takes_means() && !metric.sums ? "mean"
                                                               : "sum"},
          {"peak", metric.peak ? or_null(totals.constants()[*metric.peak]) : Json()},
          {"peak_formula", metric.peak ? Json(formulas.slots()[*metric.peak].formula->text()) : Json()},
          {"note", member(*metric.entry, "note")},
          {"inputs", inputs}};
}

void present_explanation(Report& report, const Json& metric) {
  const std::string unit = text(metric, "unit"), way = text(metric, "aggregate");
  const bool counts_flops = unit.find("FLOP") != std::string::npos || text(metric, "id") == "flops";
  const auto exact = [](const Json& value) {
    return value.is_double() ? Json(Object{{"value", value}, {"brief", fmt::format("{:.7g}", value.get_double())}})
                             : value;
  };
  report.fields({{"Value", metric_cell(member(metric, "value"), unit)},
                 {"Formula", member(metric, "formula")},
                 {"Taken as", way == "total"  ? "the sum over the dispatches"
                              : way == "mean" ? "the mean of each dispatch's ratio"
                                              : "a ratio of sums over the dispatches"},
                 {"Peak", number(metric, "peak") ? metric_cell(member(metric, "peak"), unit) : Json()},
                 {"Peak's formula", member(metric, "peak_formula")},
                 {"Note", member(metric, "note")},
                 {"FLOPs", counts_flops ? Json("are those executed, not those needed: idle lanes and a tile's padding "
                                               "count, and a packed instruction counts once")
                                        : Json()}},
                text(metric, "name"));
  add_top(report, items(metric, "inputs"), 0, "Its inputs", {"Name", "Mean", "Sum", "Is"}, [&](const Json& input) {
    return Report::Row{member(input, "name"), number(input, "mean") ? exact(member(input, "mean")) : quantity({}, " "),
                       exact(member(input, "sum")),
                       member(input, member(input, "formula").is_null() ? "kind" : "formula")};
  });
}

Result list_metrics_command(const Context& context, const Json& arguments) {
  const Formulas formulas(context, text(arguments, "arch"));
  if (formulas.metrics().empty()) {
    std::vector<std::string_view> known;
    for (const auto& entry : entries(formulas.file(), "architectures")) known.emplace_back(entry.key());
    throw usage_error(fmt::format("there are no formulas for '{}'", text(arguments, "arch")),
                      fmt::format("There are for {}.", fmt::join(known, ", ")));
  }
  Array rows;
  for (const Formulas::Metric& metric : formulas.metrics()) {
    if (metric.panel.empty()) continue;
    rows.push_back(Object{{"panel", metric.panel},
                          {"id", metric.id},
                          {"name", metric.name()},
                          {"unit", text(*metric.entry, "unit")},
                          {"formula", formula_text(formulas, metric)}});
  }
  Result result{.data = {{"arch", member(arguments, "arch")}, {"metrics", rows}}};
  add_top(result.report, rows, 0, "Metrics for " + text(arguments, "arch"), {"Panel", "Id", "Name", "Formula"},
          [](const Json& row) {
            return Report::Row{member(row, "panel"), member(row, "id"), member(row, "name"), member(row, "formula")};
          });
  return result;
}

}  // namespace wafer::rocprof_compute
