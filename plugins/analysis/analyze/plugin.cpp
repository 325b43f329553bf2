// Knows no format. Whatever implements wafer.analyser/1 joins these commands.
#include <charconv>
#include <cmath>
#include <filesystem>

#include <fmt/ranges.h>
#include <wafer/plugin.hpp>

#include "save.hpp"

namespace wafer::analyze {
namespace {

std::string analyser_for(const Context& context, const std::string& path) {
  if (std::error_code failed; !exists(std::filesystem::status(path, failed)))
    throw input_error(fmt::format("cannot read {}: {}", path, failed.message()));
  std::string best;
  std::int64_t best_score = 0;
  std::vector<std::string> reasons;
  for (const std::string& analyser : context.providers(kAnalyserInterface)) {
    try {
      const Json answer = context.call({analyser, kAnalyserInterface, "recognise"}, Object{{"path", path}});
      if (!text(answer, "reason").empty()) reasons.push_back(text(answer, "reason"));
      if (integer(answer, "score") <= best_score) continue;
      best = analyser;
      best_score = *integer(answer, "score");
    } catch (const Error& error) {
      if (error.status() == WAFER_INTERRUPTED) throw;
      context.warn(error.what());
    }
  }
  if (best.empty())
    throw input_error(path + " is no profile of a known kind", fmt::format("{}", fmt::join(reasons, "\n")));
  return best;
}

Object options_for(const Json& arguments) {
  Object options = arguments.as_object();
  options["top"] = rows_to_show(arguments);
  return options;
}

Result to_result(const Json& answer, const std::string& analyser) {
  Result result{.data = entries(answer, "data"), .failed = flag(answer, "failed")};
  result.data["analyser"] = analyser;
  result.report.append(items(answer, "report"));
  return result;
}

std::optional<double> parse_percent(const std::string& typed) {
  if (typed.empty()) return std::nullopt;
  double value = -1;
  const std::string_view rest(std::from_chars(typed.data(), typed.data() + typed.size(), value).ptr,
                              typed.data() + typed.size());
  if (!(value >= 0 && std::isfinite(value)) || (!rest.empty() && rest != "%" && rest != " %"))
    throw usage_error(fmt::format("--fail-above takes a percentage, as in 5%, but got '{}'", typed));
  return value;
}

// A gate that cannot tell must not pass.
void apply_gate(Result& result, double limit) {
  const auto change = number(result.data, "change_pct");
  if (!change) throw input_error("--fail-above has nothing to compare: the profiles share no work with a time above 0");
  result.failed = *change > limit;
  result.data["gate"] = Object{{"fail_above_pct", limit}, {"passed", !result.failed}};
  result.report =
      Report()
          .headline(result.failed ? Tone::bad : Tone::good, result.failed ? "FAIL" : "PASS",
                    fmt::format("{:+.2f}% is {} the limit of {}%", *change, result.failed ? "above" : "within", limit))
          .append(result.report.blocks());
}

Result analyze_command(const Context& context, const Json& arguments) {
  check_output(arguments);
  const std::string analyser = analyser_for(context, text(arguments, "file"));
  const Object request{{"path", member(arguments, "file")}, {"options", options_for(arguments)}};
  return save_output(context, to_result(context.call({analyser, kAnalyserInterface, "report"}, request), analyser),
                     arguments);
}

Result compare_command(const Context& context, const Json& arguments) {
  check_output(arguments);
  const auto limit = parse_percent(text(arguments, "fail-above"));
  Object request{{"options", options_for(arguments)}};
  for (const auto& [side, option] :
       {std::pair<std::string, const char*>("a", "baseline-name"), {"b", "candidate-name"}}) {
    request[side] = member(arguments, side);
    request[side + "_name"] = member(arguments, text(arguments, option).empty() ? side : option);
    request[side + "_analyser"] = analyser_for(context, text(arguments, side));
  }
  for (const char* key : {"a_analyser", "b_analyser"}) {
    const std::string analyser = as_text(request[key]);
    const Json answer = context.call({analyser, kAnalyserInterface, "diff"}, request);
    if (member(answer, "data").is_null()) continue;
    Result result = to_result(answer, analyser);
    if (limit) apply_gate(result, *limit);
    return save_output(context, std::move(result), arguments);
  }
  throw input_error(fmt::format("{} and {} cannot be compared: the one is for '{}', and the other for '{}'",
                                text(arguments, "a"), text(arguments, "b"), as_text(request["a_analyser"]),
                                as_text(request["b_analyser"])));
}

}  // namespace
}  // namespace wafer::analyze

WAFER_PLUGIN(plugin) {
  plugin.command("analyze", wafer::analyze::analyze_command);
  plugin.command("compare analyze", wafer::analyze::compare_command);
  plugin.command("nvidia tracelens compare", wafer::analyze::compare_command);
}
