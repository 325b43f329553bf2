#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::jobs {

/// The detached jobs that were started from this machine, one JSON file each. docs/targets.md gives the format.
class JobStore {
 public:
  explicit JobStore(const Context& context) : context_(context), folder_(context.folder("state") / "jobs") {}

  void save(Object job) const;
  void remove(const std::string& id) const;

  /// Newest first. A file that cannot be read gives a warning.
  std::vector<Json> all() const;

  /// By the start of its id, or "last".
  Json find(const std::string& wanted) const;

 private:
  const Context& context_;
  std::filesystem::path folder_;
};

}  // namespace wafer::jobs
