#pragma once

#include <string>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::trace {

/// Some files, and the plugin that reads them.
struct Choice {
  std::string reader;
  std::vector<std::string> files;
};

struct Choices {
  std::vector<Choice> chosen;
  /// The traces that were passed over.
  std::vector<std::string> others;
};

/// Asks every reader about every file, and decides by content.
///
/// A profiler often writes one run in several formats. Only the one that scores highest is read then, together with
/// what its reader calls a supplement.
Choices choose_readers(const Context& context, const std::vector<std::string>& paths);

/// The paths of each trace, where there may be one for each rank.
std::vector<std::vector<std::string>> separate_traces(const Context& context, const std::vector<std::string>& paths);

}  // namespace wafer::trace
