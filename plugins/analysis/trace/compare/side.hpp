#pragma once

#include "digest/digest.hpp"
#include "digest/tally.hpp"

namespace wafer::trace {

/// All the work that has the same operator, shape, range and kernel. What it lacks is empty.
struct Part {
  std::string op, portable, shape, source, range, kernel, family;
  /// The calls of the operator with their own time, and the launches with the sum of their times.
  Tally calls, launches;
  bool is_in_step;
};

/// What a comparison needs of a trace. It is small, so that only one trace is in memory at a time.
struct Side {
  std::vector<Part> parts;
  std::map<std::string, Tally> layers, layers_in_steps;
  std::int64_t steps = 0;

  /// Summed over the GPUs.
  struct Times {
    std::int64_t busy = 0, span = 0;
    /// The part of the span that is gaps between steps.
    std::int64_t between = 0;
  } all, in_steps;

  /// "files", "format", "gpu" and "devices".
  Object facts;
  std::vector<std::string> warnings;
};

/// Reads a trace, and keeps only the work of the "phase" and the "range" in `options`. It must have some.
Digest read_selection(const Context& context, const Rules& rules, const std::string& path, const Json& options);

Side reduce(const Digest& digest, const Rules& rules, const Json& options);

/// A kernel's name as any profiler gives it.
std::string bare_name(const std::string& kernel);

}  // namespace wafer::trace
