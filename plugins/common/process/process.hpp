#pragma once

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
  std::string input;
  /// Keeps stdin open after the input. Its end then tells the program that its caller has gone, even by
  /// SIGKILL.
  bool hold_input = false;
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
Outcome run(const Command& command, const StreamHandler& on_output, const std::function<bool()>& cancelled);

/// Every executable of this name on PATH, in order.
std::vector<std::filesystem::path> find_on_path(const std::string& name);

/// A word as a POSIX shell must be given it, with quotes only where they are needed.
std::string shell_quote(std::string_view word);

}  // namespace wafer::process
