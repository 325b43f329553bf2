#pragma once

#include <optional>
#include <string>

#include <wafer/context.hpp>

namespace wafer::local {

struct Python {
  std::string path;
  /// Why this one, for `wafer doctor`.
  std::string source;
};

/// The Python that the user has named, or else the first with PyTorch: that of the active environment, those
/// on PATH, then the private one that ./dev makes. The answer is cached until any of them changes.
std::optional<Python> find_python(const Context& context, const Json& target);

}  // namespace wafer::local
