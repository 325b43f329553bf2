#include "problem.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "cases.hpp"
#include "finding.hpp"

namespace wafer::gpumode {
namespace {

namespace fs = std::filesystem;

using problem::find_first;

// The Python files that a task.yml lists, by the name under which they are imported.
Object read_modules(const Json& task, const fs::path& file) {
  if (const Json& language = member(task, "lang"); !language.is_null() && language != "py") {
    throw input_error(fmt::format("{}: lang is '{}', and only 'py' is supported", file.string(), plain(language)));
  }
  if (member(task, "multi_gpu") == true) {
    throw input_error(file.string() + " is a multi-GPU problem, and the judge uses one GPU");
  }
  const Json& files = member(task, "files");
  const auto is_entry = [](const Json& entry) {
    return member(entry, "name").is_string() && member(entry, "source").is_string();
  };
  if (!files.is_null() && !(files.is_array() && std::ranges::all_of(files.get_array(), is_entry))) {
    throw input_error(file.string() + ": 'files' must be a list of {name, source}");
  }

  Object modules;
  for (const Json& entry : items(task, "files")) {
    const fs::path name = text(entry, "name");
    // The problem's own driver is what the harness replaces.
    const bool is_driver = member(member(task, "config"), "main") == member(entry, "name");
    if (name.extension() != ".py" || text(entry, "source") == "@SUBMISSION@" || is_driver) continue;
    const fs::path source = (fs::canonical(file.parent_path()) / text(entry, "source")).lexically_normal();
    if (!fs::is_regular_file(source)) {
      throw input_error(fmt::format("{} lists {}, which is not at {}", file.string(), name.string(), source.string()),
                        "Keep the folder inside its problem set: shared files often lie one level up.");
    }
    modules[name.stem().string()] = source.string();
  }
  return modules;
}

}  // namespace

Json describe_problem(const Context& context, const Json& named) {
  fs::path reference = text(named, "reference");
  fs::path cases_file = text(named, "cases");
  const std::vector<fs::path> folders = problem::places(named);

  // A task.yml belongs to the reference beside it.
  fs::path task_file =
      find_first(reference.empty() ? folders : std::vector{reference.parent_path()}, {"task.yml", "task.yaml"});
  if (cases_file.stem() == "task" && cases_file.extension() != ".json") task_file = cases_file;
  const Object modules = task_file.empty() ? Object() : read_modules(context.read_document(task_file), task_file);

  const fs::path kernel = problem::find_kernel(context, named);
  if (reference.empty())
    reference = modules.contains("reference") ? fs::path(as_text(modules.at("reference")))
                                              : find_first(folders, {"reference.py"});
  if (reference.empty()) throw problem::not_found("reference.py", folders, "--reference");
  if (cases_file.empty())
    cases_file = find_first(folders, {"test_cases.json", "test_cases.yaml", "test_cases.yml", "task.yml", "task.yaml"});

  const Array cases =
      cases_file.empty()
          ? Array(1, Object{{"name", "default"}, {"params", Object()}, {"test", true}, {"benchmark", true}})
          : parse_cases(context.read_document(cases_file), cases_file);
  Array documents;
  if (!cases_file.empty()) documents.emplace_back(cases_file.string());
  if (!task_file.empty() && task_file != cases_file) documents.emplace_back(task_file.string());
  return Object{{"kernel", kernel.string()},
                {"reference", reference.string()},
                {"kernel_function", "custom_kernel"},
                {"reference_function", "ref_kernel"},
                {"input_function", "generate_input"},
                {"check_function", "check_implementation"},
                {"check_is_optional", true},
                {"modules", modules},
                {"cases", cases},
                {"documents", documents}};
}

}  // namespace wafer::gpumode
