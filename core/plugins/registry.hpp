#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/manifest.hpp"

namespace wafer::core {

/// The plugins on the search path, known by their manifests alone.
///
/// The first plugin to claim a name, command or setting keeps it. A plugin that clashes with an earlier one,
/// or that cannot be used, is rejected whole, with its reason, and the others are unaffected.
class Registry {
 public:
  struct Rejection {
    std::string name;
    std::filesystem::path folder;
    std::string reason;
  };

  /// Each entry of `search_path` is a plugin's folder, or a folder of such folders. The first has the built-in ones.
  /// A plugin in `installed` gives way without a word to a namesake from a later entry, which is its author's build.
  explicit Registry(const std::vector<std::filesystem::path>& search_path, const std::filesystem::path& installed = {});
  Registry(const Registry&) = delete;

  const std::deque<Manifest>& plugins() const { return plugins_; }
  const std::vector<Rejection>& rejections() const { return rejections_; }
  /// In outline.
  const std::map<std::string, const Command*, std::less<>>& commands() const { return commands_; }
  const std::map<std::string, const Option*>& settings() const { return settings_; }

  /// Null if there is none of that name.
  const Manifest* find_plugin(std::string_view name) const;

  /// The names of the plugins that implement an interface.
  std::vector<std::string> providers(std::string_view interface) const;

  /// A command in full, or null. Throws if the rest of its manifest turns out to be malformed.
  const Command* find_command(std::string_view name) const;

  /// The summary of a command, or of a group of commands.
  std::string summary_of(const std::string& name) const;

  /// The words that may follow `group` on the command line. An empty group is the top level.
  std::vector<std::string> words_after(const std::string& group) const;

 private:
  void search(const std::filesystem::path& folder);
  std::vector<std::filesystem::path> children_of(const std::filesystem::path& folder);
  bool visit(const std::filesystem::path& folder);
  void admit(Manifest manifest);

  std::deque<Manifest> plugins_;
  mutable std::map<std::string, Manifest> read_in_full_;
  std::vector<Rejection> rejections_;
  std::map<std::string, const Command*, std::less<>> commands_;
  std::map<std::string, const Option*> settings_;
};

}  // namespace wafer::core
