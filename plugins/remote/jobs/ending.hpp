// How a job ended, for people and for scripts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <wafer/json.hpp>

namespace wafer::jobs {

/// What timeout(1) exits with.
inline constexpr int kTimedOut = 124;

/// The status that a shell would give for a target's {"status", "signal", "timed_out"}, if the job has ended.
std::optional<int> exit_code_of(const Json& outcome);

/// Such as "was killed by SIGSEGV".
std::string describe_ending(const Json& outcome);

/// Adds "exit_code", "signal" and "timed_out".
void add_ending(Object& data, const Json& outcome);

/// The last mebibyte of a stream, for the JSON document.
class Tail {
 public:
  void append(std::string_view data);
  std::string text() const;
  bool truncated() const;

 private:
  std::string kept_;
  std::size_t total_ = 0;
};

}  // namespace wafer::jobs
