#include <fmt/format.h>
#include <wafer/plugin.hpp>

namespace wafer::plugins {
namespace {

Result list(const Context& context, const Json&) {
  Array found = items(context.host("plugins"), "plugins");
  std::vector<Report::Row> rows;
  for (Json& plugin : found) {
    const std::string problem = text(plugin, "problem");
    plugin.as_object()["status"] = problem.empty() ? "ok" : "unusable";
    rows.push_back({member(plugin, "name"), tinted(text(plugin, "status"), problem.empty() ? Tone::good : Tone::bad),
                    problem.empty() ? member(plugin, "summary")
                                    : Json(fmt::format("{} (in {})", problem, text(plugin, "folder")))});
  }
  Result result{.data = {{"plugins", found}}};
  result.report.table({"Plugin", "Status", "Summary"}, rows);
  return result;
}

}  // namespace
}  // namespace wafer::plugins

WAFER_PLUGIN(plugin) { plugin.command("plugins list", wafer::plugins::list); }
