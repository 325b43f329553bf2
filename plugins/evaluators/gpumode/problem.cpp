#include "problem.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "cases.hpp"

namespace wafer::gpumode {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTemplateHint = "'wafer evaluate make-template DIR' writes an example.";

// The folder that was named, then those of the files that were.
std::vector<fs::path> places(const Json& named, std::initializer_list<const char*> files) {
  std::vector<fs::path> folders;
  if (const fs::path folder = text(named, "folder"); !folder.empty()) folders.push_back(folder);
  for (const char* key : files) {
    const fs::path folder = fs::path(text(named, key)).parent_path();
    if (!folder.empty() && std::ranges::count(folders, folder) == 0) folders.push_back(folder);
  }
  return folders;
}

fs::path find_first(const std::vector<fs::path>& folders, std::initializer_list<const char*> names) {
  for (const fs::path& folder : folders) {
    for (const char* name : names) {
      if (fs::is_regular_file(folder / name)) return folder / name;
    }
  }
  return {};
}

Error not_found(const char* name, const std::vector<fs::path>& folders, const char* option) {
  const std::vector<std::string> names(folders.begin(), folders.end());
  return input_error(fmt::format("there is no {} in {}", name, fmt::join(names, " or ")),
                     fmt::format("Name the file with {}. {}", option, kTemplateHint));
}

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
  const std::vector<fs::path> folders = places(named, {"reference", "kernel", "cases"});

  // A task.yml belongs to the reference beside it.
  fs::path task_file =
      find_first(reference.empty() ? folders : std::vector{reference.parent_path()}, {"task.yml", "task.yaml"});
  if (cases_file.stem() == "task" && cases_file.extension() != ".json") task_file = cases_file;
  const Object modules = task_file.empty() ? Object() : read_modules(context.read_document(task_file), task_file);

  fs::path kernel = text(named, "kernel");
  if (kernel.empty()) kernel = find_first(folders, {"kernel.py", "submission.py"});
  if (kernel.empty()) throw not_found("kernel.py or submission.py", folders, "--impl");
  if (reference.empty())
    reference = modules.contains("reference") ? fs::path(as_text(modules.at("reference")))
                                              : find_first(folders, {"reference.py"});
  if (reference.empty()) throw not_found("reference.py", folders, "--reference");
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
                {"modules", modules},
                {"cases", cases},
                {"documents", documents}};
}

}  // namespace wafer::gpumode
