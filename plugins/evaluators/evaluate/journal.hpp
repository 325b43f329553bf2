#pragma once

#include <filesystem>
#include <string>

#include <wafer/context.hpp>

namespace wafer::evaluate {

/// Which saved run belongs to each solution of a batch. It is a cache: without it, they are evaluated again.
class Journal {
 public:
  Journal(const Context& context, const std::filesystem::path& folder);

  /// The result of the solution's last run, or null if its arguments or any of its sources have changed since.
  Json recall(const std::string& name, const Json& arguments) const;

  /// Saves at once, so that a batch can be cut off at any moment.
  void record(const std::string& name, const Json& run_id);

 private:
  const Context& context_;
  std::filesystem::path file_;
  Object runs_;
};

}  // namespace wafer::evaluate
