#pragma once

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <wafer/call.hpp>

namespace wafer::process {

/// A program to run. No shell is involved, so arguments arrive as they are.
struct Command {
  std::vector<std::string> argv;
  /// Added to this process's environment.
  std::map<std::string, std::string> env;
  std::optional<double> timeout_seconds;
};

struct Outcome {
  /// The exit status, or -1 if a signal ended it.
  int status = -1;
  int signal = 0;
  bool timed_out = false;
};

/// Runs a program in a process group of its own, passing on its "stdout" and "stderr" as they come.
/// Nothing in that group outlives the call. Throws interruption() once `cancelled` says so.
Outcome run(const Command& command, const Streams& streams, const std::function<bool()>& cancelled);

/// Every executable of this name on PATH, in order.
std::vector<std::filesystem::path> find_on_path(const std::string& name);

/// Runs a program to its end, with no input.
struct Captured {
  Outcome outcome;
  std::string out;
  std::string errors;
};
Captured capture(const Command& command, const std::function<bool()>& cancelled);

/// Paces a loop that polls a Source: no wait after progress, then ever longer ones up to a tick.
class Backoff {
 public:
  int next_ms(bool progressed) { return wait_ms_ = progressed ? 0 : std::min(2 * wait_ms_ + 1, 20); }

 private:
  int wait_ms_ = 0;
};

}  // namespace wafer::process
