#include "plugins/registry.hpp"

#include <unistd.h>

#include <algorithm>

#include <fmt/format.h>
#include <wafer/error.hpp>

namespace wafer::core {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) { return ::access(path.c_str(), F_OK) == 0; }

fs::path manifest_in(const fs::path& folder) {
  for (const char* name : {"plugin.json", "plugin.yaml"}) {
    if (fs::path file = folder / name; is_there(file)) return file;
  }
  return {};
}

}  // namespace

Registry::Registry(const std::vector<fs::path>& search_path, const fs::path& installed) {
  std::ptrdiff_t built_in = 0;
  for (const fs::path& folder : search_path) {
    search(folder);
    if (&folder == &search_path.front()) built_in = std::ssize(plugins_);
  }
  if (!is_there(installed)) return;
  for (const fs::path& folder : children_of(installed)) {
    const auto has_its_name = [&](const Manifest& plugin) { return plugin.name == folder.filename(); };
    if (std::none_of(plugins_.begin() + built_in, plugins_.end(), has_its_name)) visit(folder);
  }
}

void Registry::search(const fs::path& folder) {
  if (visit(folder)) return;
  for (const fs::path& child : children_of(folder)) visit(child);
}

std::vector<fs::path> Registry::children_of(const fs::path& folder) {
  std::error_code failed;
  std::vector<fs::path> children(fs::directory_iterator(folder, failed), fs::directory_iterator{});
  if (failed) rejections_.push_back({folder.filename(), folder, "cannot read the folder: " + failed.message()});
  std::ranges::sort(children, {}, &fs::path::native);
  return children;
}

// Returns whether the folder holds a manifest, good or bad.
bool Registry::visit(const fs::path& folder) {
  const fs::path file = manifest_in(folder);
  if (file.empty()) return false;

  try {
    admit(read_manifest(file, Depth::outline));
  } catch (const Error& error) {
    rejections_.push_back({name_in(file).value_or(folder.filename()), folder, error.what()});
  }
  return true;
}

void Registry::admit(Manifest manifest) {
  if (!is_there(manifest.library)) {
    const bool is_source = is_there(manifest.file.parent_path() / "CMakeLists.txt");
    throw environment_error(manifest.library.string() + " is missing" +
                            (is_source ? ", as this is the source and not the folder that it was built in" : ""));
  }
  if (const Manifest* twin = find_plugin(manifest.name)) {
    if (fs::equivalent(twin->library, manifest.library)) return;  // one folder, twice on the path
    throw input_error("it duplicates the plugin in " + twin->library.parent_path().string());
  }
  for (const Command& command : manifest.commands) {
    if (const auto twin = commands_.find(command.name); twin != commands_.end()) {
      throw input_error(
          fmt::format("its command '{}' already belongs to the plugin '{}'", command.name, twin->second->plugin));
    }
  }
  for (const Option& setting : manifest.settings) {
    if (settings_.contains(setting.name)) {
      throw input_error(fmt::format("its setting '{}' already belongs to another plugin", setting.name));
    }
  }

  const Manifest& admitted = plugins_.emplace_back(std::move(manifest));
  for (const Command& command : admitted.commands) commands_[command.name] = &command;
  for (const Option& setting : admitted.settings) settings_[setting.name] = &setting;
}

std::vector<std::string> Registry::providers(std::string_view interface) const {
  std::vector<std::string> names;
  for (const Manifest& plugin : plugins_) {
    if (std::ranges::count(plugin.interfaces, interface) > 0) names.push_back(plugin.name);
  }
  return names;
}

const Manifest* Registry::find_plugin(std::string_view name) const {
  const auto found = std::ranges::find(plugins_, name, &Manifest::name);
  return found == plugins_.end() ? nullptr : &*found;
}

const Command* Registry::find_command(std::string_view name) const {
  const auto found = commands_.find(name);
  if (found == commands_.end()) return nullptr;

  const std::string& plugin = found->second->plugin;
  try {
    if (!read_in_full_.contains(plugin)) read_in_full_[plugin] = read_manifest(find_plugin(plugin)->file, Depth::full);
  } catch (const Error& error) {
    throw environment_error(fmt::format("cannot use the plugin '{}': {}", plugin, error.what()));
  }
  const std::vector<Command>& commands = read_in_full_[plugin].commands;
  const auto command = std::ranges::find(commands, name, &Command::name);
  return command == commands.end() ? nullptr : &*command;
}

std::string Registry::summary_of(const std::string& name) const {
  if (const auto command = commands_.find(name); command != commands_.end()) return command->second->summary;
  for (const Manifest& plugin : plugins_) {
    if (const auto group = plugin.groups.find(name); group != plugin.groups.end()) return group->second;
  }
  return {};
}

std::vector<std::string> Registry::words_after(const std::string& group) const {
  const std::string prefix = group.empty() ? "" : group + " ";
  std::vector<std::string> words;
  for (const auto& [name, command] : commands_) {
    if (!name.starts_with(prefix)) continue;
    std::string word = name.substr(prefix.size(), name.find(' ', prefix.size()) - prefix.size());
    if (words.empty() || words.back() != word) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace wafer::core
