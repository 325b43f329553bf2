#pragma once

#include <set>

#include <wafer/context.hpp>

#include "totals.hpp"

namespace wafer::rocprof_compute {

/// `options` are those of `amd rocprof-compute analyze`.
Result analyze(const Context& context, const std::string& path, const Json& options);
/// A workload as kernels::compare() takes it. `request` has "path" and "options".
Json kernels_method(const Context& context, const Json& request);

/// With `panels`, only those.
Report present(const Json& data, const Json& options, const std::set<std::string>& panels);
void add_charts(Report& report, const Json& data);

/// The method of wafer.view/1, and `analyze --gui`.
Json sections_method(const Context& context, const Json& request);
Result open_viewer(const Context& context, const Json& arguments);

/// The formula and the inputs of the metric that `typed` names, and the same for people.
Object explain_metric(const Totals& totals, const std::string& typed);
void present_explanation(Report& report, const Json& explanation);
/// A counter that the user misspelt looks like one that was not collected.
void warn_of_absent_counters(const Totals& totals, const std::vector<double>& metrics, Array& warnings);
Result list_metrics_command(const Context& context, const Json& arguments);

/// A metric's value with its unit.
Json metric_cell(const Json& value, const std::string& unit);

Result profile_command(const Context& context, const Json& arguments);
Result check_command(const Context& context, const Json& arguments);
/// The methods of wafer.collector/1.
Json plan_method(const Context& context, const Json& request);
Json explain_method(const Context& context, const Json& request);

}  // namespace wafer::rocprof_compute
