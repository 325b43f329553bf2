#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "folders.hpp"
#include "plugins/registry.hpp"

namespace wafer::core {

/// The values of the settings that manifests declare, by dotted key.
///
/// Each layer overrides the one before: the manifest's default, the user's settings.yaml, the nearest
/// .wafer.yaml at or above the working folder, and the setting's environment variable. A "*" in a declared
/// key stands for a name of the user's choice. An unknown key gives a warning and stays in its file.
class Settings {
 public:
  enum class Scope { user, project };
  struct Entry {
    Json value;
    /// "default", a file or a variable.
    std::string source;
  };

  Settings(const Registry& registry, const Folders& folders);

  /// Every setting that has a value, and every one that is declared without a "*".
  const std::map<std::string, Entry>& all() const { return entries_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// The keys in the user's own file that nobody declares, such as those of a plugin that has been removed.
  const std::vector<std::string>& unknown() const { return unknown_; }

  /// One value, or the values below a prefix as nested objects. Throws for a key that nobody declares.
  Entry get(const std::string& key) const;

  /// Null if no manifest declares the key.
  const Option* find_declaration(const std::string& key) const;

  /// Values by dotted key, each converted to its setting's type. Null stays null.
  static Object check(const Registry& registry, Object values);

  /// Checks values and stores them all or none. A null value removes its key. Returns the file.
  /// It works even while the file holds a bad value, so that the value can be corrected.
  static std::filesystem::path store(const Registry& registry, const Folders& folders, Scope scope,
                                     const Object& values);

 private:
  void read_layer(const std::filesystem::path& file, Scope scope);

  const Registry& registry_;
  std::map<std::string, Entry> entries_;
  std::vector<std::string> warnings_, unknown_;
};

}  // namespace wafer::core
