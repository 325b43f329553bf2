// Turns a trace's costliest operators into problems. Calls that differ only in their sizes are cases of one problem.
#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "commands.hpp"
#include "digest/digest.hpp"
#include "digest/tally.hpp"
#include "rebuild.hpp"
#include "scaffold.hpp"
#include "script.hpp"
#include "wording.hpp"

namespace wafer::trace {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxCases = 8;
// What a GPU does in a millisecond can take one core minutes, in a type that it only emulates.
constexpr int kCallSeconds = 300;

struct Usage {
  Tally calls;
  const Kernel* kernel = nullptr;
  bool leaves_gpu = false;
};

struct Problem {
  Rebuilt call;
  std::string op;
  Tally calls;
  /// By their sizes.
  std::map<std::string, std::pair<const Shape*, Tally>> cases;
};

std::vector<Usage> measure_shapes(const Digest& digest) {
  std::vector<Usage> usages(digest.shapes.size());
  for (const Work& work : digest.works) {
    if (work.shape == kNoRow) continue;
    Usage& usage = usages[work.shape];
    usage.calls += {work.is_first_of_call, work.own};
    usage.kernel = &digest.kernels[work.kernel];
    usage.leaves_gpu |= usage.kernel->leaves_gpu();
  }
  return usages;
}

std::string fill(std::string source, const Rebuilt& call) {
  std::vector<std::string> parameters;
  for (const auto& entry : call.sizes) parameters.emplace_back(entry.key());
  std::string notes;
  for (const std::string& note : call.notes) notes += "# " + problem::replaced(note, "\n", " ") + "\n    ";
  source = problem::replaced(source, "@PARAMETERS@", fmt::format("{}", fmt::join(parameters, ", ")));
  source = problem::replaced(source, "@DRAWS@", fmt::format("{}", fmt::join(call.draws, "\n    ")));
  source = problem::replaced(source, "@NAMES@", fmt::format("{}", fmt::join(call.tensors, ", ")));
  return problem::replaced(problem::replaced(source, "@NOTES@", notes), "@EXPRESSION@", call.expression);
}

// Returns its row of the result, and adds its files.
Object describe(const Context& context, const Problem& problem, Object& files) {
  Array cases;
  for (const auto& [sizes, usage] : problem.cases)
    cases.push_back(usage.second.after({{"shape", usage.first->text}, {"params", parse_json(sizes)}}));
  cases = greatest_first(std::move(cases));
  const std::size_t shapes = cases.size();
  cases.resize(std::min(shapes, kMaxCases));
  Array tests;
  for (Json& one : cases) {
    Object test{{"name", fmt::format("shape_{}", tests.size() + 1)}};
    test.insert(entries(one, "params").begin(), entries(one, "params").end());
    one.as_object()["name"] = test["name"];
    tests.push_back(std::move(test));
  }
  for (const std::string name : {"reference.py", "kernel.py"})
    files[name] = fill(read_file(context.folder("plugin") / "extract" / (name + ".in")), problem.call);
  files["test_cases.json"] = problem::format_cases(Object{{"tests", tests}, {"test_timeout", kCallSeconds}});
  Object row =
      problem.calls.after({{"name", problem.op}, {"folder", nullptr}, {"expression", problem.call.expression}});
  row.insert({{"shapes", shapes}, {"cases", cases}, {"notes", boost::json::value_from(problem.call.notes)}});
  return row;
}

std::vector<Problem> find_problems(const Context& context, const Digest& digest, Array& skipped) {
  const Rebuilder rebuilder(context);
  const std::vector<Usage> usages = measure_shapes(digest);
  std::map<std::string, Problem> by_source;
  std::map<std::pair<std::string, std::string>, Tally> failures;
  for (std::size_t i = 0; i < usages.size(); ++i) {
    const Shape& shape = digest.shapes[i];
    try {
      if (usages[i].leaves_gpu) throw CannotRebuild{"it moves data to or from the GPU"};
      const Rebuilt call = rebuilder.rebuild(shape, usages[i].kernel->name);
      Problem& problem =
          by_source.try_emplace(fill("@DRAWS@ @EXPRESSION@", call), Problem{call, shape.name}).first->second;
      problem.calls += usages[i].calls;
      problem.cases.try_emplace(boost::json::serialize(call.sizes), &shape, Tally()).first->second.second +=
          usages[i].calls;
    } catch (const CannotRebuild& failure) {
      failures[{shape.name, failure.reason}] += usages[i].calls;
    }
  }
  for (const auto& [key, calls] : failures)
    skipped.push_back(calls.after({{"name", key.first}, {"reason", key.second}}));
  skipped = greatest_first(std::move(skipped));

  std::vector<Problem> problems;
  problems.reserve(by_source.size());
  for (auto& entry : by_source) problems.push_back(std::move(entry.second));
  std::ranges::sort(problems, std::greater(),
                    [](const Problem& one) { return std::tie(one.calls.ns, one.call.expression, one.call.draws); });
  return problems;
}

fs::path folder_for(const fs::path& output, std::size_t number, std::string name) {
  std::erase_if(name, [](unsigned char c) { return !std::isalnum(c) && c != '_'; });
  return output / fmt::format("{:02}-{}", number, name.substr(std::min(name.find_first_not_of('_'), name.size())));
}

Report present_problems(const Json& data, double all_ns) {
  const Array& problems = items(data, "problems");
  Report report;
  report.headline(Tone::good, "EXTRACTED",
                  fmt::format("{}, for {} of the GPU's work", counted(static_cast<double>(problems.size()), "problem"),
                              text(share(sum_of(problems, "total_ns"), std::max(all_ns, 1.0)), "brief")));
  add_top(report, problems, 0, "Problems", {"Total", "Share", "Calls", "Cases", "Folder", "Costliest shape"},
          [&](const Json& row) {
            return Report::Row{time_of(row, "total_ns"), share(number(row, "total_ns"), all_ns),
                               member(row, "count"),     items(row, "cases").size(),
                               member(row, "folder"),    member(items(row, "cases").front(), "shape")};
          });
  add_top(report, items(data, "skipped"), 10, "Not rebuilt", {"Total", "Share", "Calls", "Operator", "Because"},
          [&](const Json& row) {
            return Report::Row{time_of(row, "total_ns"), share(number(row, "total_ns"), all_ns), member(row, "count"),
                               name_cell(member(row, "name"), 48), member(row, "reason")};
          });
  return report.fields(
      {{"Next", Json(fmt::format("wafer evaluate {} --benchmark", shell::quote(text(problems.front(), "folder"))))}});
}

}  // namespace

Result extract_command(const Context& context, const Json& arguments) {
  const Digest digest = make_digest(context, Rules(context), {text(arguments, "file")}, arguments);
  Array skipped, rows;
  std::vector<Problem> problems = find_problems(context, digest, skipped);
  if (problems.empty()) {
    std::vector<std::string> reasons;
    for (const Json& row : skipped) {
      if (reasons.size() < 5)
        reasons.push_back(fmt::format("\n  {}: {}", brief_name(text(row, "name")), text(row, "reason")));
    }
    throw input_error(
        skipped.empty() ? "no operator of the trace launched GPU work" : "no operator of the trace can be rebuilt",
        fmt::format("It needs a trace from PyTorch 2, made with record_shapes=True.{}", fmt::join(reasons, "")));
  }
  problems.resize(std::min(problems.size(), static_cast<std::size_t>(integer(arguments, "top").value())));

  std::vector<Object> files(problems.size());
  for (const Problem& problem : problems) {
    Object row = describe(context, problem, files[rows.size()]);
    const fs::path folder = folder_for(text(arguments, "output"), rows.size() + 1, problem.call.name);
    problem::check_room(folder, files[rows.size()], flag(arguments, "force"));
    row["folder"] = folder.string();
    rows.push_back(std::move(row));
  }
  for (std::size_t i = 0; i < rows.size(); ++i) problem::write_files(text(rows[i], "folder"), files[i], true);

  double all_ns = 0;
  for (const Work& work : digest.works) all_ns += static_cast<double>(work.dur);
  Object data{{"problems", rows}, {"skipped", skipped}, {"warnings", boost::json::value_from(digest.warnings)}};
  Report report = present_problems(data, all_ns);
  return {std::move(data), std::move(report)};
}

}  // namespace wafer::trace
