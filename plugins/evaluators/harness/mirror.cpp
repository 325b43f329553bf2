#include "mirror.hpp"

#include <set>

namespace wafer::harness {
namespace {

namespace fs = std::filesystem;

// Any other folder of headers is the target's own.
bool is_users_folder(const std::string& path) {
  return !path.starts_with("/usr/") && !path.starts_with("/opt/") && fs::is_directory(path);
}

/// Calls `visit(path, imports)` for each file that a job names. `imports` is whether its folder is on Python's path.
template <typename Visit>
void for_each_file(Object& job, const Visit& visit) {
  if (job.empty()) return;
  Json& problem = job.at("problem");
  for (Json* file : {problem.as_object().if_contains("kernel"), problem.as_object().if_contains("reference"),
                     problem.as_object().if_contains("inputs"), job.if_contains("against")}) {
    if (file && file->is_string() && as_text(*file).starts_with('/')) visit(*file, true);
  }
  if (Json* build = job.if_contains("build"); build && !items(*build, "includes").empty()) {
    for (Json& folder : build->at("includes").as_array()) {
      if (is_users_folder(as_text(folder))) visit(folder, false);
    }
  }
  if (Json* modules = problem.as_object().if_contains("modules")) {
    for (auto& module : modules->as_object()) visit(module.value(), false);
  }
}

}  // namespace

Mirror::Mirror(const Context& context, const Target& target, const Object& job, const Array& uploads)
    : harness_(fs::canonical(context.folder("plugin"))) {
  if (flag(target.describe(), "shares_files") && uploads.empty()) return;

  Array files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(harness_)) {
    if (entry.path().extension() == ".py" || entry.path().extension() == ".hpp")
      files.emplace_back(entry.path().string());
  }
  std::set<std::string> folders;
  Object named = job;
  for_each_file(named, [&](const Json& path, bool imports) {
    files.push_back(path);
    if (imports) folders.insert(fs::path(as_text(path)).parent_path());
  });
  const Object request{{"target", target.settings()},
                       {"files", files},
                       {"folders", boost::json::value_from(folders)},
                       {"uploads", uploads}};
  prefix_ = text(context.call({"transfer", kTransferInterface, "send_sources"}, request), "prefix");
}

std::string Mirror::working_folder() const { return prefix_ + fs::current_path().string(); }

void Mirror::localise(Object& job) const {
  for_each_file(job, [&](Json& path, bool) { path = prefix_ + as_text(path); });
}

std::string Mirror::restore(std::string message) const {
  for (std::size_t at = 0; !prefix_.empty() && (at = message.find(prefix_ + "/", at)) != std::string::npos;) {
    message.erase(at, prefix_.size());
  }
  return message;
}

Json Mirror::restore(Json result) const {
  if (prefix_.empty()) return result;
  if (result.is_string()) return Json(restore(as_text(result)));
  if (result.is_array()) {
    for (Json& item : result.get_array()) item = restore(std::move(item));
  } else if (result.is_object()) {
    for (auto& entry : result.get_object()) entry.value() = restore(std::move(entry.value()));
  }
  return result;
}

}  // namespace wafer::harness
