#include <fmt/format.h>
#include <wafer/plugin.hpp>

namespace wafer::config {
namespace {

Result show(const Context& context, const Json&) {
  const Json found = context.host("settings");
  std::vector<Report::Row> rows;
  for (const Json& setting : items(found, "settings")) {
    const Json& value = member(setting, "value");
    const std::filesystem::path source = text(setting, "source");
    rows.push_back({member(setting, "key"), value.is_null() ? Json() : Json(plain(value)),
                    value.is_null() ? Json("unset") : Json(source.filename().string()), member(setting, "help")});
  }
  const std::string file = context.folder("config") / "settings.yaml";
  Result result{.data = {{"settings", items(found, "settings")}, {"file", file}}};
  result.report.table({"Setting", "Value", "From", "Meaning"}, rows).fields({{"Your file", Json(file)}});
  return result;
}

Result get(const Context& context, const Json& arguments) {
  Result result{.data = context.host("setting", {{"key", member(arguments, "key")}}).as_object()};
  if (const Json& value = result.data["value"]; !value.is_null()) result.report.code(plain(value));
  return result;
}

// Without a value it unsets.
Result set(const Context& context, const Json& arguments) {
  const std::string key = text(arguments, "key");
  const Json& value = member(arguments, "value");
  const Object change{{"values", Object{{key, value}}}, {"project", flag(arguments, "project")}};
  const std::string file = text(context.host("store_settings", change), "file");

  Result result{.data = {{"key", key}, {"value", value}, {"file", file}}};
  result.report.paragraph(value.is_null() ? fmt::format("{} is no longer set in {}", key, file)
                                          : fmt::format("Set {} to {} in {}", key, plain(value), file));
  if (value.is_null()) return result;
  try {
    const Json now = context.host("setting", {{"key", key}});
    if (text(now, "source") == file) {
      result.data["value"] = member(now, "value");
    } else {
      result.data["warnings"] =
          Array(1, Json(fmt::format("{} overrides it with {}", text(now, "source"), plain(member(now, "value")))));
    }
  } catch (const Error& error) {
    result.data["warnings"] = Array(1, Json(error.what()));  // some other setting is bad
  }
  return result;
}

}  // namespace
}  // namespace wafer::config

WAFER_PLUGIN(plugin) {
  plugin.command("config show", wafer::config::show);
  plugin.command("config get", wafer::config::get);
  plugin.command("config set", wafer::config::set);
  plugin.command("config unset", wafer::config::set);
}
