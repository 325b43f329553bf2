#include <fmt/ranges.h>
#include <wafer/files.hpp>

#include "commands.hpp"
#include "job.hpp"
#include "script.hpp"

namespace wafer::evaluate {

Result make_template(const Context& context, const Json& arguments) {
  const std::string evaluator = text(arguments, "evaluator");
  check_evaluator(context, evaluator);
  const Json made = context.call({evaluator, kEvaluatorInterface, "template"}, Object());

  const std::filesystem::path folder = text(arguments, "path");
  if (exists(folder) && !is_directory(folder)) throw input_error(folder.string() + " is not a folder");
  std::vector<std::string> names;
  for (const auto& file : entries(made, "files")) {
    names.emplace_back(file.key());
    if (exists(folder / names.back()) && !flag(arguments, "force")) {
      throw input_error((folder / names.back()).string() + " already exists",
                        "Choose another folder, or pass --force to replace the files.");
    }
  }
  Array paths;
  for (const std::string& name : names) {
    write_file(folder / name, text(member(made, "files"), name));
    paths.emplace_back(absolute(folder / name).lexically_normal().string());
  }

  Result result{.data = {{"files", paths}}};
  result.report
      .paragraph(fmt::format("Wrote {} in {}", fmt::join(names, ", "), folder == "." ? "this folder" : folder.string()))
      .fields({{"Next", Json(fmt::format("wafer evaluate {} --benchmark", shell::quote(folder.string())))}});
  return result;
}

}  // namespace wafer::evaluate
