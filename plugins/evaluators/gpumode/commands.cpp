#include "commands.hpp"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "problem_set.hpp"
#include "scaffold.hpp"

namespace wafer::gpumode {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kSummaryColumns = 70;

problem::ProblemSet public_set(const Context& context) { return {context, "gpumode", "problems"}; }

/// The folders that hold a task.yml, relative to the root.
std::vector<std::string> find_problems(const fs::path& root) {
  std::vector<std::string> ids;
  for (const auto& entry : fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied)) {
    if (entry.path().filename() == "task.yml") ids.push_back(entry.path().parent_path().lexically_relative(root));
  }
  std::ranges::sort(ids);
  return ids;
}

fs::path find_problem(const fs::path& root, const std::string& wanted) {
  std::vector<std::string> ids = find_problems(root);
  if (std::ranges::count(ids, wanted) > 0) return root / wanted;
  std::erase_if(ids, [&](const std::string& id) { return id.find(wanted) == std::string::npos; });
  if (ids.size() == 1) return root / ids.front();
  if (ids.empty())
    throw input_error(fmt::format("there is no problem '{}' in {}", wanted, root.string()),
                      "'wafer evaluate gpumode list-problems' shows them.");
  throw input_error(fmt::format("{} problems match '{}'", ids.size(), wanted),
                    fmt::format("They are: {}.", fmt::join(ids, ", ")));
}

std::string first_line(const std::string& description) {
  const std::size_t start = std::min(description.find_first_not_of(" \n#"), description.size());
  const std::string line = description.substr(start, description.find('\n', start) - start);
  return line.size() <= kSummaryColumns ? line : line.substr(0, line.rfind(' ', kSummaryColumns)) + " ...";
}

// The files that the task lists go into one folder, so that it stands on its own.
Object copy_problem(const Context& context, const fs::path& root, const fs::path& folder) {
  const Json task = context.read_document(folder / "task.yml");
  if (member(task, "multi_gpu") == true)
    throw input_error(folder.string() + " is a multi-GPU problem, and the judge uses one GPU");
  Object files{{"kernel.py", read_file(context.folder("plugin") / "template/starter.py")}};
  for (const Json& entry : items(task, "files")) {
    if (text(entry, "source") == "@SUBMISSION@" || member(entry, "name") == member(member(task, "config"), "main"))
      continue;
    const fs::path source = fs::weakly_canonical(folder / text(entry, "source"));
    if (!source.string().starts_with((fs::canonical(root) / "").string())) {
      throw input_error(fmt::format("{} lists {}, which lies outside the problem set", (folder / "task.yml").string(),
                                    source.string()));
    }
    files[text(entry, "name")] = read_file(source);
  }
  files["test_cases.json"] = problem::format_cases(task);
  if (member(task, "description").is_string()) files["README.md"] = member(task, "description");
  return files;
}

}  // namespace

Json template_files(const Context& context, const Json& request) {
  static const std::map<std::string, std::pair<const char*, const char*>> kernels{
      {"torch", {"kernel.py", "kernel.py"}},
      {"triton", {"kernel.py", "triton_kernel.py"}},
      {"cuda", {"kernel.cu", "kernel.cu"}},
      {"hip", {"kernel.hip", "kernel.hip"}},
      {"cpp", {"kernel.cpp", "kernel.cpp"}}};
  const std::string language = text(request, "lang").empty() ? "torch" : text(request, "lang");
  const auto [name, source] = kernels.at(language);
  const fs::path folder = context.folder("plugin") / "template";
  const bool needs_gpu = language == "cuda" || language == "hip" || language == "triton";
  return Object{
      {"files", Object{{name, read_file(folder / source)},
                       {"reference.py", read_file(folder / "reference.py")},
                       {"test_cases.json", read_file(folder / (needs_gpu ? "gpu_cases.json" : "test_cases.json"))}}}};
}

Result download(const Context& context, const Json& arguments) {
  return public_set(context).download(arguments, [](const fs::path& root) { return find_problems(root).size(); });
}

Result list_problems(const Context& context, const Json& arguments) {
  const fs::path root = public_set(context).root(text(arguments, "from"));
  Array problems;
  std::vector<Report::Row> rows;
  for (const std::string& id : find_problems(root)) {
    try {
      const Json task = context.read_document(root / id / "task.yml");
      const Json summary(first_line(text(task, "description")));
      const std::size_t tests = items(task, "tests").size();
      const std::size_t benchmarks = items(task, "benchmarks").size();
      problems.push_back(Object{{"id", id},
                                {"path", (root / id).string()},
                                {"summary", summary},
                                {"tests", tests},
                                {"benchmarks", benchmarks},
                                {"multi_gpu", member(task, "multi_gpu") == true}});
      rows.push_back({Json(id), Json(tests), Json(benchmarks), summary});
    } catch (const std::exception& error) {
      context.warn(fmt::format("{} is left out: {}", id, error.what()));
    }
  }
  if (problems.empty()) throw input_error(root.string() + " holds no task.yml");
  Result result{.data = {{"problems", problems}, {"count", problems.size()}}};
  result.report.table({"Problem", "Tests", "Benchmarks", "Summary"}, rows)
      .paragraph("'wafer evaluate gpumode make-template --problem ID' starts one.");
  return result;
}

Result make_template(const Context& context, const Json& arguments) {
  const std::string wanted = text(arguments, "problem");
  if (!text(arguments, "path").empty() && !text(arguments, "output").empty())
    throw usage_error("--output names the folder a second time");
  const std::string folder = text(arguments, "path") + text(arguments, "output");
  if (wanted.empty()) {
    return problem::write_files(folder.empty() ? "." : folder, entries(template_files(context, arguments), "files"),
                                flag(arguments, "force"));
  }
  if (!text(arguments, "lang").empty() && text(arguments, "lang") != "torch") {
    throw usage_error("--lang is for Wafer's own template, and not for a --problem",
                      "Evaluate an empty kernel.cu beside its reference, and the error gives the signature.");
  }
  const fs::path root = public_set(context).root(text(arguments, "from"));
  const fs::path source = find_problem(root, wanted);
  return problem::write_files(folder.empty() ? source.filename() : fs::path(folder),
                              copy_problem(context, root, source), flag(arguments, "force"), "wafer evaluate {}");
}

}  // namespace wafer::gpumode
