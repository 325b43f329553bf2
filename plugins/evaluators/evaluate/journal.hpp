#pragma once

#include <filesystem>
#include <string>

#include <wafer/context.hpp>

namespace wafer::evaluate {

/// Which saved runs belong to each solution of a batch. It is a cache: without it, they are evaluated again.
class Journal {
 public:
  Journal(const Context& context, const std::filesystem::path& folder);

  /// The result of a recent run of the solution with these arguments and with its sources as they are now, or null.
  Json recall(const std::string& name, const Json& arguments) const;

  /// Saves at once, so that a batch can be cut off at any moment.
  void record(const std::string& name, const Json& run_id);

 private:
  Json recall_run(const Json& id, const Json& arguments) const;

  const Context& context_;
  std::filesystem::path file_;
  Object runs_;
};

}  // namespace wafer::evaluate
