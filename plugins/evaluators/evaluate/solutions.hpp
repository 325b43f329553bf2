#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::evaluate {

struct Solution {
  /// Its path from the folder that was searched.
  std::string name;
  std::filesystem::path kernel;
  /// Empty if none was found.
  std::filesystem::path reference;
};

/// The kernels at any depth of a folder, by name. Each has the `reference` that was given, or else the nearest one
/// above it, or else that of the public problem which its path names. `from` is a checkout of those problems.
std::vector<Solution> find_solutions(const Context& context, const std::filesystem::path& folder,
                                     const std::filesystem::path& reference, const std::string& from);

}  // namespace wafer::evaluate
