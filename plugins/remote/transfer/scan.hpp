#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <wafer/context.hpp>

#include "listing.hpp"

namespace wafer::transfer {

/// A file, link or folder on this machine.
struct Local {
  std::string path;
  Facts facts;
  /// Changes with any edit, even one that restores the size and the time.
  std::string stamp;
  /// It was asked for by name, so later syncs keep it up to date although they would not choose it.
  bool is_upload = false;

  /// No value if it does not exist.
  static std::optional<Local> at(const std::string& path, bool follow_link);
};

/// What to send, by its name on the other side.
struct Selection {
  std::map<std::string, Local> entries;
  std::size_t ignored = 0;
};

struct ScanOptions {
  /// Honours .gitignore files, those above the folder in its repository too, and skips environments and bytecode.
  bool ignore = true;
  bool follow_links = false;
  /// Is asked about each entry that is not ignored. It may throw to end the scan.
  std::function<bool(const Local&)> wanted;
};

/// Adds a file under `name`, or what a folder holds below `name`, which may be empty. It never adds a ".git".
void scan(const Context& context, const std::filesystem::path& path, const std::string& name,
          const ScanOptions& options, Selection& selection);

}  // namespace wafer::transfer
