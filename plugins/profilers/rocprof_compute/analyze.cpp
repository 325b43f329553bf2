#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "blocks.hpp"
#include "commands.hpp"
#include "diagnosis.hpp"
#include "findings.hpp"
#include "names.hpp"
#include "roofs.hpp"
#include "selection.hpp"
#include "wording.hpp"

namespace wafer::rocprof_compute {
namespace {

// A figure may pass its peak by this much through rounding.
constexpr double kAbovePeakPct = 100.5;

class Analysis {
 public:
  Analysis(const Context& context, const std::string& path, const Json& options)
      : options_(options),
        folder_(Folder::open(path)),
        system_(read_system(context, folder_, warnings_)),
        formulas_(context, system_.arch),
        dispatches_(read_dispatches(context, folder_, formulas_.counters(), warnings_)),
        totals_(formulas_, system_, text(options, "aggregate") == "mean"),
        diagnosis_(totals_) {
    if (dispatches_.all.empty()) {
      throw input_error(
          folder_.path().string() + " has no dispatch",
          warnings_.empty() ? "The command launched no kernel that passed the filters." : as_text(warnings_.back()));
    }
  }

  const Totals& totals() const { return totals_; }

  Object run() {
    const Chosen chosen = choose(dispatches_, options_);
    Array kernels = describe_kernels(chosen);
    const std::vector<double> metrics = totals_.metrics();
    const Array findings = rank(kernels);
    Object data{{"file", folder_.path().string()},
                {"gpu", text_or_null(system_.model)},
                {"arch", text_or_null(system_.arch)},
                {"system", describe_system()},
                {"aggregate", text(options_, "aggregate") == "mean" ? "mean" : "sum"},
                {"has_counters", dispatches_.has_counters},
                {"dispatches", chosen.size()},
                {"total_ns", or_null(sum_of(kernels, "total_ns"))},
                {"findings", findings},
                {"recommendations", kernels::recommend(findings)},
                {"speed_of_light", Object()}};
    warn_of_gaps(chosen);
    if (dispatches_.has_counters) warn_of_absent_counters(totals_, metrics, warnings_);
    add_panels(data, metrics);
    Object roofline = place_on_roofline(totals_, metrics);
    roofline["ceilings"] = list_ceilings(totals_, metrics, warnings_);
    data["roofline"] = std::move(roofline);
    warn_above_roof(kernels, warnings_);
    diagnosis_.add_cautions(metrics, warnings_);
    data["kernels"] = std::move(kernels);
    if (flag(options_, "list-stats")) data["dispatch_list"] = list_dispatches(chosen);
    data["warnings"] = warnings_;
    return data;
  }

 private:
  Array describe_kernels(const Chosen& chosen) {
    std::vector<Chosen> by_kernel(dispatches_.names.size());
    double all_ns = 0;
    for (const Dispatch* dispatch : chosen) {
      by_kernel[dispatch->kernel].push_back(dispatch);
      all_ns += std::fmax(dispatch->ns, 0);
    }
    std::multimap<double, Object, std::greater<>> sorted;
    Totals own = totals_;
    for (const Chosen& same : by_kernel) {
      if (same.empty()) continue;
      own.clear();
      for (const Dispatch* dispatch : same) own.add(*dispatch);
      totals_.add(own);
      Object row = describe_kernel(same, own.metrics(), all_ns);
      const auto ns = row["total_ns"].to_number<double>();
      sorted.emplace(ns, std::move(row));
    }
    Array rows;
    for (auto& entry : sorted) rows.push_back(std::move(entry.second));
    return rows;
  }

  Object describe_kernel(const Chosen& same, const std::vector<double>& metrics, double all_ns) const {
    std::vector<double> times;
    for (const Dispatch* dispatch : same) {
      if (!std::isnan(dispatch->ns)) times.push_back(dispatch->ns);
    }
    const double total = std::accumulate(times.begin(), times.end(), 0.0);
    const Dispatch& longest = *std::ranges::max(same, {}, [](const Dispatch* one) { return std::fmax(one->ns, 0); });
    Object figures;
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const Formulas::Metric& metric = formulas_.metrics()[i];
      if (metric.panel == "load" || !member(*metric.entry, "compare").is_null())
        figures[metric.id] = or_null(metrics[i]);
    }
    Json occupancy = totals_.occupancy(longest);
    Object row{{"name", dispatches_.kernels[longest.kernel]},
               {"readable_name", dispatches_.names[longest.kernel]},
               {"count", same.size()},
               {"total_ns", or_null(total)},
               {"mean_ns", or_null(total / static_cast<double>(times.size()))},
               {"median_ns", or_null(median_of(times))},
               {"share_pct", times.empty() ? Json() : or_null(100 * total / all_ns)},
               {"longest_dispatch", longest.id},
               {"busiest", diagnosis_.busiest(metrics)}};
    row["findings"] = diagnosis_.findings(metrics, occupancy);
    row["figures"] = std::move(figures);
    row["occupancy"] = std::move(occupancy);
    row["roofline"] = place_on_roofline(totals_, metrics);
    return row;
  }

  // The dispatches of a kernel are diagnosed together, so each kernel stands as one launch.
  static Array rank(const Array& all) {
    Array launches;
    for (const Json& kernel : all) {
      launches.push_back(Object{{"id", member(kernel, "longest_dispatch")},
                                {"name", member(kernel, "readable_name")},
                                {"duration_us", *number(kernel, "total_ns") / 1e3},
                                {"findings", member(kernel, "findings")}});
    }
    Array ranked = kernels::rank_findings(launches, Object{{"name", member(launches.front(), "name")},
                                                           {"longest_launch", member(launches.front(), "id")}});
    for (Json& finding : ranked) {
      const auto is_its = [&](const Json& kernel) {
        return member(kernel, "readable_name") == member(finding, "kernel");
      };
      finding.at("launches") = member(*std::ranges::find_if(all, is_its), "count");
    }
    return ranked;
  }

  void add_panels(Object& data, const std::vector<double>& metrics) {
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const Formulas::Metric& metric = formulas_.metrics()[i];
      if (metric.panel.empty() || metric.panel == "roofline") continue;
      const double peak = metric.peak ? totals_.constants()[*metric.peak] : NAN, pct = 100 * metrics[i] / peak;
      Json& panel = metric.panel == "speed_of_light" ? data[metric.panel] : child(data["panels"])[metric.panel];
      child(panel)[metric.name()] =
          Object{{"id", metric.id},       {"value", or_null(metrics[i])}, {"unit", text(*metric.entry, "unit")},
                 {"peak", or_null(peak)}, {"pct_of_peak", or_null(pct)},  {"above_peak", pct > kAbovePeakPct}};
      if (!(pct > kAbovePeakPct)) continue;
      const std::string cause = text(*metric.entry, "above");
      warnings_.emplace_back(
          fmt::format("{} is at {:.0f}% of its peak. {}", metric.name(), pct,
                      cause.empty() ? "Either sysinfo.csv is wrong, or the passes did not run alike." : cause));
    }
  }

  static Object& child(Json& value) { return value.is_object() ? value.get_object() : value.emplace_object(); }

  void warn_of_gaps(const Chosen& chosen) {
    if (system_.arch.empty()) {
      warnings_.emplace_back("there is no sysinfo.csv that names the GPU, so there are only timings");
    } else if (formulas_.metrics().empty()) {
      warnings_.emplace_back(fmt::format("there are no formulas for {}, so there are only timings", system_.arch));
    } else if (!dispatches_.has_counters) {
      warnings_.emplace_back("the workload has no counters, so there are only timings");
    }
    if (const auto untimed = std::ranges::count_if(chosen, [](const Dispatch* one) { return std::isnan(one->ns); }))
      warnings_.emplace_back(fmt::format("dispatches have no duration, and count in no time or rate: {}", untimed));
  }

  Object describe_system() const {
    return {{"cus", or_null(system_.cus)},
            {"clock_mhz", or_null(std::round(1000 * system_.ghz))},
            {"xcds", or_null(system_.xcds)},
            {"memory_gbps", or_null(system_.memory_gbps)},
            {"partition", system_.partition == "NA" ? Json() : text_or_null(system_.partition)},
            {"rocm_version", text_or_null(system_.rocm_version)}};
  }

  Array list_dispatches(const Chosen& chosen) const {
    Array rows;
    for (const Dispatch* one : chosen) {
      rows.push_back(Object{{"id", one->id},
                            {"name", dispatches_.names[one->kernel]},
                            {"gpu_id", or_null(one->gpu)},
                            {"duration_ns", or_null(one->ns)},
                            {"grid_size", or_null(one->grid_size)},
                            {"workgroup_size", or_null(one->workgroup_size)}});
    }
    return rows;
  }

  const Json& options_;
  Array warnings_;
  Folder folder_;
  System system_;
  Formulas formulas_;
  Dispatches dispatches_;
  Totals totals_;
  Diagnosis diagnosis_;
};

}  // namespace

Result analyze(const Context& context, const std::string& path, const Json& options) {
  Analysis analysis(context, path, options);
  const auto panels = chosen_panels(options, entries(analysis.totals().formulas().file(), "panels"));
  Json data = analysis.run();
  for (const std::string& typed : texts(options, "explain")) {
    Json& all = data.as_object()["explanations"];
    (all.is_null() ? all.emplace_array() : all.as_array()).push_back(explain_metric(analysis.totals(), typed));
  }
  Report report = present(data, options, panels);
  return {std::move(data.as_object()), std::move(report)};
}

Json kernels_method(const Context& context, const Json& request) {
  Analysis analysis(context, text(request, "path"), member(request, "options"));
  Object data = analysis.run();
  const Formulas& formulas = analysis.totals().formulas();
  for (Json& kernel : data["kernels"].as_array()) {
    Array figures, missing;
    for (const auto& [id, value] : entries(kernel, "figures")) {
      const Json& entry = *formulas.metrics()[*formulas.find_metric(id)].entry;
      const std::string unit = text(entry, "unit");
      if (value.is_null() && !text(entry, "advice").empty()) missing.emplace_back(id);
      if (text(entry, "compare").empty()) continue;
      figures.push_back(Object{{"name", text(entry, "compare")},
                               {"value", value},
                               {"unit", unit == "pct"     ? "%"
                                        : unit == "bytes" ? "bytes"
                                                          : ""}});
    }
    Object& row = kernel.as_object();
    const std::string name = text(kernel, "readable_name");
    row["name"] = name;
    row["figures"] = std::move(figures);
    row.insert(
        {{"function", gist(name)}, {"launch", *integer(kernel, "longest_dispatch")}, {"not_collected", missing}});
  }
  return data;
}

}  // namespace wafer::rocprof_compute
