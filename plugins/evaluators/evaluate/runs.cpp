#include <fmt/ranges.h>

#include "commands.hpp"
#include "report.hpp"
#include "store.hpp"

namespace wafer::evaluate {
namespace {

std::string find_id(const RunStore& store, const std::string& wanted) {
  std::vector<std::string> ids = store.ids();
  if (ids.empty()) throw input_error("there are no saved runs", "'wafer evaluate' saves each of its runs.");
  if (wanted.empty() || wanted == "last") return ids.front();

  std::erase_if(ids, [&](const std::string& id) { return id.find(wanted) == std::string::npos; });
  if (ids.size() == 1) return ids.front();
  throw input_error(
      ids.empty() ? fmt::format("there is no run '{}'", wanted) : fmt::format("{} runs match '{}'", ids.size(), wanted),
      "'wafer runs list' shows their ids.");
}

Object summarise(const std::string& id, const Json& run) {
  const Json& result = member(run, "result");
  Object summary{{"id", id}, {"created", member(run, "created")}};
  for (const char* key : {"status", "kernel", "target", "device", "correctness", "benchmark"})
    summary[key] = member(result, key);
  const Json& failure = member(result, "failure");
  summary["failure"] =
      failure.is_null() ? Json() : Object{{"kind", text(failure, "kind")}, {"message", text(failure, "message")}};
  return summary;
}

Report::Row to_row(const Json& summary) {
  const Json& benchmark = member(summary, "benchmark");
  return {member(summary, "id"),
          outcome_cell(member(summary, "failure")),
          benchmark.is_null() ? Json() : quantity(member(benchmark, "speedup"), "x"),
          verdict_cell(benchmark),
          member(summary, "device"),
          Json(short_path(text(summary, "kernel")))};
}

}  // namespace

Result list_runs(const Context& context, const Json& arguments) {
  const RunStore store(context);
  const std::vector<std::string> ids = store.ids();
  Array runs;
  Array warnings;
  std::vector<Report::Row> rows;
  for (const std::string& id : ids) {
    if (static_cast<double>(runs.size()) == number(arguments, "limit")) break;
    try {
      const Object summary = summarise(id, store.load(id));
      rows.push_back(to_row(summary));
      runs.push_back(summary);
    } catch (const std::exception& error) {
      warnings.emplace_back(fmt::format("the run {} is left out: {}", id, error.what()));
    }
  }

  Result result{.data = {{"runs", runs}, {"total", ids.size()}, {"warnings", warnings}}};
  result.report.table({"Run", "Result", "Speedup", "Verdict", "Device", "Kernel"}, rows);
  if (ids.empty()) result.report.paragraph("There are no saved runs. 'wafer evaluate' saves each of its runs.");
  if (const std::size_t more = ids.size() - runs.size() - warnings.size(); more > 0) {
    result.report.paragraph(fmt::format("--limit shows {} more.", more));
  }
  return result;
}

Result show_run(const Context& context, const Json& arguments) {
  const RunStore store(context);
  const std::string id = find_id(store, text(arguments, "id"));
  const Json run = store.load(id);
  const Json& environment = member(member(run, "result"), "environment");

  Result result{.data = entries(run, "result"), .report = report_evaluation(member(run, "result"))};
  for (const auto& [key, value] : run.as_object()) {
    if (key != "result") result.data[key] = value;
  }
  std::vector<std::string> paths;
  for (const Json& source : items(run, "sources")) paths.push_back(short_path(text(source, "path")));
  result.report.fields({{"Time", member(run, "created")},
                        {"Folder", member(run, "folder")},
                        {"Host", member(environment, "host")},
                        {"Software", Json(fmt::format("Python {}, PyTorch {}, wafer {}", text(environment, "python"),
                                                      text(environment, "torch"), text(environment, "wafer")))},
                        {"Seed", member(member(run, "result"), "seed")},
                        {"Sources", Json(fmt::format("{}", fmt::join(paths, "\n")))}},
                       "Saved with it");
  if (flag(arguments, "sources")) {
    for (const Json& source : items(run, "sources"))
      result.report.code(text(source, "text"), short_path(text(source, "path")));
  }
  return result;
}

}  // namespace wafer::evaluate
