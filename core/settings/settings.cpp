#include "settings/settings.hpp"

#include <fnmatch.h>
#include <sys/file.h>

#include <algorithm>

#include <fmt/format.h>
#include <wafer/files.hpp>
#include <wafer/strings.hpp>

#include "documents/unicode.hpp"
#include "settings/edit.hpp"
#include "suggest.hpp"

namespace wafer::core {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUserFile = "settings.yaml";
constexpr const char* kProjectFile = ".wafer.yaml";

// Someone else's file in a shared parent folder, such as /tmp, is not this user's project.
fs::path find_project_file() {
  std::error_code gone;
  for (fs::path folder = fs::current_path(gone); folder.has_relative_path(); folder = folder.parent_path()) {
    struct stat file = {};
    if (::stat((folder / kProjectFile).c_str(), &file) == 0 && (file.st_uid == ::getuid() || ::getuid() == 0)) {
      return folder / kProjectFile;
    }
  }
  return {};
}

const Option* find_declared(const Registry& registry, const std::string& key) {
  for (const auto& [pattern, option] : registry.settings()) {
    if (std::ranges::count(pattern, '.') == std::ranges::count(key, '.') &&
        ::fnmatch(pattern.c_str(), key.c_str(), 0) == 0) {
      return option;
    }
  }
  return nullptr;
}

std::string suggest_key(const Registry& registry, const std::string& key) {
  std::vector<std::string> keys;
  for (const auto& [pattern, option] : registry.settings()) keys.push_back(pattern);
  return did_you_mean(key, keys, "'wafer config show' lists the settings.");
}

Error unknown_key(const Registry& registry, const std::string& key) {
  return usage_error(fmt::format("there is no setting '{}'", key), suggest_key(registry, key));
}

void nest(Json& tree, std::string_view key, const Json& value) {
  if (!tree.is_object()) tree = Object();
  const std::size_t dot = key.find('.');
  Json& child = tree.get_object()[key.substr(0, dot)];
  if (dot == std::string_view::npos) {
    child = value;
  } else {
    nest(child, key.substr(dot + 1), value);
  }
}

}  // namespace

Settings::Settings(const Registry& registry, const Folders& folders) : registry_(registry) {
  for (const auto& [key, option] : registry.settings()) {
    if (key.find('*') == std::string::npos) entries_[key] = {option->fallback, "default"};
  }
  read_layer(folders.config / kUserFile, Scope::user);
  read_layer(find_project_file(), Scope::project);
  for (const auto& [key, option] : registry.settings()) {
    if (const std::string value = variable(option->variable.c_str()); !value.empty()) {
      entries_[key] = {check_value(*option, Json(value), option->variable), option->variable};
    }
  }
}

void Settings::read_layer(const fs::path& file, Scope scope) {
  if (::access(file.c_str(), F_OK) != 0) return;
  for (const auto& [key, value] : parse_settings(decode_text(read_file(file)), file)) {
    const Option* option = find_declaration(key);
    if (!option) {
      if (scope == Scope::user) unknown_.push_back(key);
      warnings_.push_back(
          fmt::format("{}: there is no setting '{}'. {}", file.string(), key, suggest_key(registry_, key)));
    } else if (option->personal && scope == Scope::project) {
      warnings_.push_back(
          fmt::format("{}: '{}' is ignored, because only your own settings may set it", file.string(), key));
    } else {
      entries_[key] = {check_value(*option, value, fmt::format("{}: {}", file.string(), key)), file};
    }
  }
}

const Option* Settings::find_declaration(const std::string& key) const { return find_declared(registry_, key); }

Settings::Entry Settings::get(const std::string& key) const {
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  if (const Option* option = find_declaration(key)) return {option->fallback, "default"};

  const std::string prefix = key + ".";
  Json tree = Object();
  for (const auto& [name, entry] : entries_) {
    if (name.starts_with(prefix)) nest(tree, name.substr(prefix.size()), entry.value);
  }
  const auto below = [&](const auto& declared) { return declared.first.starts_with(prefix); };
  if (tree.get_object().empty() && std::ranges::none_of(registry_.settings(), below)) throw unknown_key(registry_, key);
  return {tree, ""};
}

Object Settings::check(const Registry& registry, Object values) {
  for (auto& [key, value] : values) {
    if (value.is_null()) continue;
    const Option* option = find_declared(registry, key);
    if (!option) throw unknown_key(registry, key);
    value = check_value(*option, value, key);
  }
  return values;
}

fs::path Settings::store(const Registry& registry, const Folders& folders, Scope scope, const Object& values) {
  fs::path file = scope == Scope::user ? folders.config / kUserFile : find_project_file();
  if (file.empty()) file = fs::current_path() / kProjectFile;

  const Object checked = check(registry, values);
  for (const auto& [key, value] : checked) {
    if (!value.is_null() && find_declared(registry, key)->personal && scope == Scope::project) {
      throw usage_error(fmt::format("a project may not set '{}'", std::string(key)), "Leave out --project.");
    }
  }

  // The lock is on the folder, because the file is replaced. Two commands at once both keep their change.
  fs::create_directories(file.parent_path());
  const Descriptor lock(::open(file.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  ::flock(lock.get(), LOCK_EX);
  std::string content = fs::exists(file) ? decode_text(read_file(file)) : "";
  for (const auto& [key, value] : checked) {
    if (!find_declared(registry, key) && !parse_settings(content, file).contains(key)) throw unknown_key(registry, key);
    content = edit_settings(content, file, key, value);
  }
  write_file(file, content);
  return file;
}

}  // namespace wafer::core
