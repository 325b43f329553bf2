#include "catalog.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <fmt/ranges.h>

namespace wafer::plugins {
namespace {

// More means that the folder is something else, such as a home.
constexpr std::size_t kMaxFiles = 10'000;

fs::path manifest_in(const fs::path& folder) {
  for (const char* name : {"plugin.json", "plugin.yaml"}) {
    if (std::error_code ignored; fs::exists(folder / name, ignored)) return folder / name;
  }
  return {};
}

bool is_built(const fs::path& folder) { return !manifest_in(folder).empty() && fs::exists(folder / "plugin.so"); }

std::vector<std::string> built_in_or_below(const fs::path& folder) {
  if (is_built(folder)) return {folder};
  std::vector<std::string> found;
  std::error_code ignored;
  for (const fs::path& child : fs::directory_iterator(folder, ignored)) {
    if (is_built(child)) found.push_back(child);
  }
  std::ranges::sort(found);
  return found;
}

std::vector<std::string> builds_of(const fs::path& folder) {
  const std::vector<std::string> found = built_in_or_below(folder);
  return found.empty() ? built_in_or_below(folder / "build") : found;
}

// An author who has installed a plugin goes on editing it in a folder of the same name.
void warn_if_hidden(const Context& context, const Entry& named) {
  const std::vector<std::string> builds = builds_of(named.name);
  if (std::error_code ignored; builds.size() != 1 || fs::equivalent(builds.front(), named.folder, ignored)) return;
  context.warn(fmt::format("'{0}' is the plugin in {1}. For the folder of that name, write ./{0}", named.name,
                           named.folder.string()));
}

fs::path built_folder(const fs::path& folder) {
  if (!fs::is_directory(folder)) {
    throw input_error(folder.string() + " is not a folder", "Name the folder that a plugin was built in.");
  }
  const std::vector<std::string> found = builds_of(folder);
  if (found.empty()) {
    throw input_error("there is no built plugin in " + folder.string(),
                      "A plugin is a folder with plugin.so, and plugin.json or plugin.yaml. Build it first.");
  }
  if (found.size() > 1) {
    throw input_error(fmt::format("there are {} plugins in {}", found.size(), folder.string()),
                      fmt::format("Name one of them: {}", fmt::join(found, ", ")));
  }
  return fs::canonical(found.front());
}

}  // namespace

std::vector<Entry> known_plugins(const Context& context) {
  const Json found = context.host("plugins");
  std::vector<Entry> known;
  for (const Json& plugin : items(found, "plugins")) {
    known.push_back({text(plugin, "name"), text(plugin, "folder"), text(plugin, "origin"), text(plugin, "problem")});
  }
  return known;
}

Entry plugin_in(const Context& context, const fs::path& folder) {
  Entry entry{.folder = built_folder(folder)};
  for (const Entry& known : known_plugins(context)) {
    if (std::error_code ignored; fs::equivalent(known.folder, entry.folder, ignored)) return known;
  }
  entry.name = entry.folder.filename();
  try {
    const Json manifest = read_manifest(context, entry.folder);
    if (member(manifest, "name").is_string()) entry.name = text(manifest, "name");
  } catch (const Error& error) {
    entry.problem = error.what();
  }
  return entry;
}

Entry find_plugin(const Context& context, const std::string& name_or_folder) {
  const std::vector<Entry> known = known_plugins(context);
  if (const auto named = std::ranges::find(known, name_or_folder, &Entry::name); named != known.end()) {
    warn_if_hidden(context, *named);
    return *named;
  }
  if (name_or_folder.find('/') != std::string::npos || fs::exists(name_or_folder)) {
    return plugin_in(context, name_or_folder);
  }
  throw usage_error(fmt::format("there is no plugin or folder '{}'", name_or_folder),
                    "'wafer plugins list' shows the plugins.");
}

Json read_manifest(const Context& context, const fs::path& folder) {
  const fs::path file = manifest_in(folder);
  if (file.empty()) throw input_error(folder.string() + " has no plugin.json or plugin.yaml");
  return context.read_document(file);
}

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  std::size_t seen = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
       entry != fs::end(entry); ++entry) {
    if (++seen > kMaxFiles) {
      throw input_error(fmt::format("{} holds more than the limit of {} files", folder.string(), kMaxFiles));
    }
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path().lexically_relative(folder));
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace wafer::plugins
