#pragma once

#include <string>

#include "target.hpp"

namespace wafer::harness {

/// The harness and a job's files as a target has them. A copy's path is the original's with a prefix.
class Mirror {
 public:
  /// Sends what has changed. The job may be empty.
  Mirror(const Context& context, const Target& target, const Object& job, const Array& uploads);

  std::string launcher() const { return prefix_ + harness_ + "/launch.py"; }
  std::string working_folder() const;

  /// Points a job at the copies.
  void localise(Object& job) const;

  /// Takes the prefix out, so that a traceback names the user's own files.
  std::string restore(std::string message) const;
  Json restore(Json result) const;
  std::string restore(const char* message) const { return restore(std::string(message)); }

 private:
  std::string harness_;
  std::string prefix_;
};

}  // namespace wafer::harness
