#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wafer::transfer {

/// The patterns of .gitignore files, with the meaning that gitignore(5) gives them.
/// Paths are relative to one top folder. As in git, a caller does not look inside a folder that is ignored.
class IgnoreRules {
 public:
  /// Adds the text of the file in `folder`, which is empty for the top. Add a folder's before those below it.
  void add(const std::string& folder, std::string_view content);

  bool ignores(const std::string& path, bool is_folder) const;

 private:
  struct Rule {
    std::vector<std::string> parts;
    bool anchored;
    bool negated;
    bool folders_only;
  };
  struct File {
    /// With a slash at its end, unless it is empty.
    std::string folder;
    std::vector<Rule> rules;
  };

  std::vector<File> files_;
};

}  // namespace wafer::transfer
