#pragma once

#include <string>

#include <wafer/json.hpp>

namespace wafer::core {

/// Whoever stands between the host and the user, such as a terminal.
class Frontend {
 public:
  virtual ~Frontend() = default;

  virtual void log(const std::string& message) = 0;
  virtual void progress(const std::string& message) = 0;
  /// Shows an interim result, {"data", "report", "failed"}, of a command that keeps running.
  virtual void show(const Json& result) = 0;
  virtual bool cancelled() const = 0;
};

}  // namespace wafer::core
