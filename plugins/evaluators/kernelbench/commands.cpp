#include "commands.hpp"

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "catalog.hpp"
#include "scaffold.hpp"
#include "script.hpp"

namespace wafer::kernelbench {
namespace {

namespace fs = std::filesystem;

// The whole file, since the model may need the classes and globals around it.
std::string as_model_new(const std::string& reference) {
  std::string kernel = problem::replaced(reference, "class Model(", "class ModelNew(");
  kernel = problem::replaced(kernel, "super(Model,", "super(ModelNew,");
  return "# Your kernel: a copy of the reference, with Model renamed. Keep the order in which it creates "
         "parameters.\n" +
         kernel;
}

}  // namespace

Json template_files(const Context& context, const Json& request) {
  if (!text(request, "lang").empty() && text(request, "lang") != "torch") {
    throw usage_error("the KernelBench template is in PyTorch only", "Leave out --evaluator to get another language.");
  }
  const fs::path folder = context.folder("plugin") / "template";
  return Object{{"files", Object{{"kernel.py", read_file(folder / "example_model_new.py")},
                                 {"reference.py", read_file(folder / "example_model.py")}}}};
}

Result download(const Context& context, const Json& arguments) {
  return public_set(context).download(arguments, [](const fs::path& root) { return read_catalog(root).size(); });
}

Result list_problems(const Context& context, const Json& arguments) {
  const fs::path root = public_set(context).root(text(arguments, "from"));
  const auto level = number(arguments, "level");
  Array problems;
  std::vector<Report::Row> rows;
  for (const Entry& entry : read_catalog(root)) {
    if (level && *level != entry.level) continue;
    problems.push_back(Object{{"id", entry.id()},
                              {"level", entry.level},
                              {"number", entry.number},
                              {"name", entry.name},
                              {"path", entry.file.string()}});
    rows.push_back({Json(entry.id()), Json(entry.name)});
  }
  if (problems.empty()) {
    throw input_error(fmt::format("{} has no problems in level{}", root.string(),
                                  level ? plain(member(arguments, "level")) : "1, level2 and so on"));
  }
  Result result{.data = {{"problems", problems}, {"count", problems.size()}}};
  result.report.table({"Problem", "Name"}, rows).paragraph("'wafer evaluate kernelbench make-template ID' starts one.");
  return result;
}

Result make_template(const Context& context, const Json& arguments) {
  Object files = entries(template_files(context, {}), "files");
  fs::path output = ".";
  if (const std::string wanted = text(arguments, "problem"); !wanted.empty()) {
    const fs::path root = public_set(context).root(text(arguments, "from"));
    const std::optional<Entry> entry = find_entry(read_catalog(root), wanted);
    if (!entry) {
      throw input_error(fmt::format("there is no problem '{}' in {}", wanted, root.string()),
                        "Give an id such as level1/23. 'wafer evaluate kernelbench list-problems' shows them.");
    }
    const std::string reference = read_file(entry->file);
    files = {{"kernel.py", as_model_new(reference)}, {"reference.py", reference}};
    output = fmt::format("level{}_{}", entry->level, entry->file.stem().string());
  }
  if (!text(arguments, "output").empty()) output = text(arguments, "output");
  if (output.extension() != ".py") return problem::write_files(output, files, flag(arguments, "force"));
  return problem::write_files(output.has_parent_path() ? output.parent_path() : ".",
                              {{output.filename().string(), files["reference.py"]}}, flag(arguments, "force"),
                              "wafer evaluate --impl YOURS.py --reference " + shell::quote(output.string()));
}

}  // namespace wafer::kernelbench
