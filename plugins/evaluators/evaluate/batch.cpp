#include <fmt/format.h>

#include "commands.hpp"
#include "job.hpp"
#include "journal.hpp"
#include "options.hpp"
#include "ranking.hpp"
#include "save.hpp"
#include "solutions.hpp"
#include "target.hpp"

namespace wafer::evaluate {
namespace {

namespace fs = std::filesystem;

Object arguments_for(const Solution& solution, const Json& batch) {
  Object arguments = batch.as_object();
  for (const char* own : {"path", "from", "resume", "no-benchmark", "p", "output"}) arguments.erase(own);
  arguments["lenient-set"] = !items(batch, "set").empty();
  arguments["impl"] = solution.kernel.string();
  arguments["reference"] = solution.reference.string();
  arguments["benchmark"] = !flag(batch, "no-benchmark");
  return arguments;
}

/// An evaluation's result, or {"status": "error", "error"} if this solution has no verdict.
Json attempt(const Context& context, const Solution& solution, const Json& arguments) {
  try {
    if (solution.reference.empty()) {
      throw input_error("there is no reference for it",
                        "Put a reference.py beside it, or pass --reference. For KernelBench, name it as in "
                        "level1/23_Softmax.py, and download the problems or pass --from.");
    }
    return evaluate_once(context, arguments, describe_problem(context, arguments)).data;
  } catch (const Error& error) {
    // Every other solution would end in the same way.
    if (error.status() == WAFER_INTERRUPTED || error.type() == "connection") {
      context.tell("--resume goes on from here.");
      throw;
    }
    return Object{{"status", "error"}, {"error", to_json(error)}};
  }
}

Object summarise(const Solution& solution, const Json& result, bool resumed) {
  Object row{
      {"name", solution.name}, {"kernel", solution.kernel.string()}, {"reference", text_or_null(solution.reference)}};
  for (const char* key : {"status", "error", "device", "benchmark", "run_id"}) row[key] = member(result, key);
  const Json& failure = member(result, "failure");
  row["failure"] =
      failure.is_null() ? Json() : Object{{"kind", text(failure, "kind")}, {"message", text(failure, "message")}};
  row["warnings"] = items(result, "warnings");
  row["resumed"] = resumed;
  return row;
}

// A mistake in these is the same for every solution.
void check_options(const Context& context, const Json& arguments) {
  const std::string against = text(arguments, "against");
  if (flag(arguments, "no-benchmark") && (flag(arguments, "benchmark") || !against.empty())) {
    throw usage_error("--no-benchmark contradicts --benchmark and --against");
  }
  for (const char* option : {"reference", "test-cases", "against"}) {
    const std::string file = text(arguments, option);
    if (!file.empty() && file != kCompiled && !fs::is_regular_file(file))
      throw input_error(fmt::format("{} is not a file (--{})", file, option));
  }
  check_output(Object{{"output", member(arguments, "output")}, {"file", member(arguments, "test-cases")}});
  choose_device(arguments);
  make_build(arguments);
  read_overrides(context, arguments);
  Target(context, member(arguments, "target")).describe();
}

}  // namespace

Result evaluate_batch(const Context& context, const Json& arguments) {
  if (!fs::is_directory(text(arguments, "path"))) throw input_error(text(arguments, "path") + " is not a folder");
  check_options(context, arguments);
  const fs::path folder = tidy(text(arguments, "path"));
  const std::string reference = text(arguments, "reference");
  const std::vector<Solution> solutions =
      find_solutions(context, folder, reference.empty() ? "" : tidy(reference), text(arguments, "from"));
  if (solutions.empty()) {
    throw input_error("there are no solutions in " + folder.string(),
                      "A solution defines custom_kernel, ModelNew or solve.");
  }

  Journal journal(context, folder);
  Array rows;
  for (const Solution& solution : solutions) {
    const Json own = arguments_for(solution, arguments);
    Json result = flag(arguments, "resume") ? journal.recall(solution.name, own) : Json();
    const bool resumed = !result.is_null();
    if (!resumed) {
      result = attempt(context, solution, own);
      journal.record(solution.name, member(result, "run_id"));
    }
    rows.push_back(summarise(solution, result, resumed));
    if (!resumed)
      context.tell(
          fmt::format("[{}/{}] {}: {}", rows.size(), solutions.size(), solution.name, describe_outcome(rows.back())));
  }
  return save_output(context, rank(std::move(rows), arguments), arguments);
}

}  // namespace wafer::evaluate
