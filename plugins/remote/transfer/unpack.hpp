#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <wafer/files.hpp>

#include "listing.hpp"

namespace wafer::transfer {

/// A folder that files from another machine are written into. No link below it is ever followed, so nothing that the
/// other side sends, now or earlier, can lead a write out of it. A file gets its name only once it is whole.
class Inbox {
 public:
  struct Wanted {
    std::string local_name;
    Facts facts;
  };

  explicit Inbox(const std::filesystem::path& folder);

  void make_folder(const std::string& name, mode_t mode) const;

  /// Reads tar archives from `input` to its end, and erases from `wanted` what it has written.
  /// A member that was not asked for is an error. Returns the links that it has left out, for leading elsewhere.
  std::vector<std::string> unpack(Descriptor input, std::map<std::string, Wanted>& wanted) const;

 private:
  class Draft;

  Descriptor open_parent(const std::string& name) const;
  Error failure(const std::string& name) const;

  std::filesystem::path folder_;
  Descriptor top_;
};

}  // namespace wafer::transfer
