#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace wafer::transfer {

inline constexpr std::int64_t kNsPerSecond = 1'000'000'000;
/// The most files and folders in one transfer.
inline constexpr std::size_t kMaxEntries = 500'000;

/// All that is compared of a file on two machines.
struct Facts {
  mode_t mode = 0;
  std::int64_t size = 0;
  std::int64_t mtime_ns = 0;

  static Facts of(const struct stat& found);

  /// Whether `copy` looks like this file. Its file system may keep whole seconds only.
  bool matches(const Facts& copy) const;
};

/// Reads what `stat -c '%f %s %.9Y %n//'` prints for names that start with "./", up to a record "end TEXT".
/// No path has two slashes in a row, so any name can be told from the end of its record.
class Listing {
 public:
  /// Takes what belongs to the listing from the front of `data`. Throws for a name that could lead out of the folder.
  void feed(std::string_view& data);

  /// The text of the last record, once that has come.
  const std::optional<std::string>& end() const { return end_; }
  /// By name, without the "./".
  const std::map<std::string, Facts>& files() const { return files_; }

 private:
  void parse(const std::string& record);

  std::string record_;
  std::map<std::string, Facts> files_;
  std::optional<std::string> end_;
};

/// The folder part of a relative name, which is empty at the top.
std::string parent_of(const std::string& name);

}  // namespace wafer::transfer
