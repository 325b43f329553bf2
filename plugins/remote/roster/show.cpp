// Looking at targets.
#include <algorithm>

#include <fmt/ranges.h>

#include "commands.hpp"
#include "probes.hpp"

namespace wafer::roster {
namespace {

Json summarise_gpus(const Context& context, const Target& target) {
  const std::vector<std::string> names = known_gpus(context, target);
  if (names.empty()) return read_probe(context, target).is_null() ? "not probed" : "none";
  const auto count = std::ranges::count(names, names.front());
  return Json(count > 1 ? fmt::format("{} x {}", count, names.front()) : names.front());
}

bool is_default(const Context& context, const Target& target) {
  return context.setting("default_target") == Json(target.name());
}

}  // namespace

Json survey(const Context& context, const Target& target) {
  return context.call({"doctor", kSurveyInterface, "survey"}, Object{{"target", target.settings()}});
}

Result list_targets(const Context& context, const Json&) {
  Array targets;
  std::vector<Report::Row> rows;
  for (const Target& target : Target::all(context)) {
    Object data = target.settings().as_object();
    data["default"] = is_default(context, target);
    data["gpu_names"] = boost::json::value_from(known_gpus(context, target));
    targets.push_back(data);
    rows.push_back({Json(target.name()), data["type"], member(data, "host"), summarise_gpus(context, target),
                    member(member(read_probe(context, target), "torch"), "version"),
                    Json(is_default(context, target) ? "yes" : "")});
  }
  Result result{.data = {{"targets", targets}, {"default", context.setting("default_target")}}};
  result.report.table({"Target", "Type", "Host", "GPUs", "PyTorch", "Default"}, rows);
  if (rows.size() == 1) result.report.paragraph("'wafer config targets init ssh' adds another machine.");
  return result;
}

Result show_target(const Context& context, const Json& arguments) {
  const Target target(context, member(arguments, "target"));
  const Json probe = read_probe(context, target);
  Result result{.data = {{"name", target.name()},
                         {"default", is_default(context, target)},
                         {"settings", target.settings()},
                         {"probe", probe}}};

  std::vector<Report::Field> fields{{"name", Json(target.name())}};
  for (const auto& [key, value] : target.settings().as_object()) {
    if (key != "name") fields.push_back({key, Json(plain(value))});
  }
  fields.push_back({"probed", member(probe, "probed")});
  result.report.fields(fields);
  if (probe.is_null()) {
    result.report.paragraph(fmt::format("'wafer config targets probe {}' finds out what it has.", target.name()));
  } else {
    result.report.append(items(context.call({"doctor", kSurveyInterface, "report"}, probe), "report"))
        .paragraph(fmt::format("That is what the last probe found. 'wafer config targets probe {}' looks again.",
                               target.name()));
  }
  return result;
}

Result probe_target(const Context& context, const Json& arguments) {
  const Target target(context, member(arguments, "target"));
  const Json found = survey(context, target);
  save_probe(context, target, entries(found, "data"));
  Result result{.data = entries(found, "data")};
  result.report.append(items(found, "report"));
  return result;
}

Result choose_default(const Context& context, const Json& arguments) {
  const Target target(context, member(arguments, "target"));
  if (member(arguments, "target") != context.setting("default_target")) {
    context.host("store_settings", {{"values", Object{{"default_target", target.name()}}}});
  }
  Result result{.data = {{"default", target.name()}}};
  result.report.paragraph(fmt::format("The default target is '{}'.", target.name()));
  return result;
}

}  // namespace wafer::roster
