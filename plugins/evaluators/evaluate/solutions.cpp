#include "solutions.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "finding.hpp"
#include "forms.hpp"

namespace wafer::evaluate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFiles = 100'000;

std::vector<fs::path> list_sources(const fs::path& folder) {
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied);
       entry != fs::end(entry); ++entry) {
    const fs::path& path = entry->path();
    std::error_code ignored;
    if (path.filename().string().starts_with('.') ||
        (entry->is_directory(ignored) && fs::exists(path / "pyvenv.cfg", ignored))) {
      entry.disable_recursion_pending();
    } else if ((path.extension() == ".py" || problem::is_native(path)) && entry->is_regular_file(ignored)) {
      files.push_back(path);
    }
    if (files.size() > kMaxFiles)
      throw input_error(fmt::format("{} has more than {} source files", folder.string(), kMaxFiles));
  }
  std::ranges::sort(files);
  return files;
}

// The folder above the batch counts too, since solutions often lie in a subfolder of their problem.
fs::path nearest_reference(const fs::path& kernel, const fs::path& top) {
  problem::Folders folders{kernel.parent_path()};
  while (folders.back() != top.parent_path() && folders.back().has_relative_path())
    folders.push_back(folders.back().parent_path());
  return problem::find_first(folders, {"reference.py"});
}

Object identify(const Context& context, const Object& request) {
  Object found{{"solution", false}};
  for (const std::string& evaluator : context.providers(kEvaluatorInterface)) {
    try {
      const Json answer = forms::call(context, {evaluator, kEvaluatorInterface, "identify"}, request);
      if (flag(answer, "solution")) found["solution"] = true;
      if (!member(answer, "reference").is_null()) found["reference"] = member(answer, "reference");
    } catch (const Error& error) {
      if (error.status() != WAFER_ENVIRONMENT) throw;
      context.log(error.what());  // an evaluator need not have this method
    }
  }
  return found;
}

}  // namespace

std::vector<Solution> find_solutions(const Context& context, const fs::path& folder, const fs::path& reference,
                                     const std::string& from) {
  std::vector<Solution> solutions;
  std::vector<std::string> others;
  for (const fs::path& file : list_sources(folder)) {
    if (context.cancelled()) throw interruption();
    if (file == reference || file.filename() == "reference.py") continue;
    const std::string name = file.lexically_relative(folder);
    const Json found =
        identify(context, {{"file", file.string()}, {"name", (folder.filename() / name).string()}, {"from", from}});
    // A file that ought to be a solution counts as one, or a broken one would raise the score.
    const std::vector<fs::path> usual = problem::usual_kernels(file.parent_path());
    const bool is_named_for_problem =
        !text(found, "reference").empty() && usual.empty() && !problem::file_defines(context, file, "get_inputs");
    if (!flag(found, "solution") && !is_named_for_problem && (usual.empty() || usual.front() != file)) {
      others.push_back(name);
      continue;
    }
    fs::path own = reference.empty() ? nearest_reference(file, folder) : reference;
    solutions.push_back({name, file, own.empty() ? fs::path(text(found, "reference")) : own});
  }
  if (!others.empty()) {
    context.warn(fmt::format("{}{} left out, for defining no custom_kernel, ModelNew or solve", others.front(),
                             others.size() == 1 ? " is" : fmt::format(" and {} more are", others.size() - 1)));
  }
  return solutions;
}

}  // namespace wafer::evaluate
