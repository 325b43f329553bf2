#pragma once

#include <string>

#include <wafer/context.hpp>

namespace wafer {

/// A place to run things, found by name in the settings and reached through the interface wafer.target/1.
class Target {
 public:
  /// "local" needs no settings.
  Target(const Context& context, const std::string& name);

  const std::string& name() const { return name_; }

  /// {"python", "python_source", "needs_gpu", "state_folder"}. `python` is null if none has PyTorch.
  Json describe() const;

  /// Runs {"argv", "input", "hold_input", "timeout"}, streaming "stdout" and "stderr".
  /// Returns {"status", "signal", "timed_out"}.
  Json run(Object job, const StreamHandler& on_output) const;

 private:
  const Context& context_;
  std::string name_;
  std::string plugin_;
  Object settings_;
};

}  // namespace wafer
