#pragma once

#include <optional>
#include <string>

#include <wafer/context.hpp>

#include "marks.hpp"
#include "script.hpp"

namespace wafer::shell {

/// How a job ended, gathered from its supervisor's events.
struct Ending {
  bool started = false;
  bool timed_out = false;
  std::optional<int> status;
  std::optional<int> signal;

  void note(std::string_view event);
  bool ended() const { return status || signal; }
  /// {"status", "signal", "timed_out"}
  Object to_json() const;
};

/// The script that supervises a request of wafer.target/1. Its events go after `mark`, or into the file `record`.
Script supervisor(const Json& request, const std::string& mark, const std::string& record);

/// One call of the method `run`, for any target that can start boot_argv() and carry its three streams.
///
/// The status travels in the output, so a lost connection cannot be taken for an exit. Whatever login scripts print
/// before the job starts is kept out of its output.
class Job {
 public:
  Job(const Context& context, const Json& request);
  Job(const Job&) = delete;

  /// The next piece of stdin: the script, the request's "input", then what the caller supplies.
  std::optional<std::string> read();
  void receive(std::string_view stream, std::string_view data);
  Streams streams();

  /// A line "MARK tell TEXT" on stderr is shown to the user.
  const std::string& mark() const { return mark_; }
  bool started() const { return ending_.started; }
  bool finished() const { return ending_.ended() && errors_.ended(); }

  /// The method's result. Throws if the job never started, or left no status.
  Json outcome() const;

 private:
  void pass_on(const char* stream, const Ending& state, std::string_view data);
  void on_error_event(std::string_view event);

  const Context& context_;
  std::string target_;
  std::string mark_;
  std::string first_input_;
  Ending ending_;
  /// The same events, as far as stderr has come.
  Ending errors_;
  MarkReader stdout_;
  MarkReader stderr_;
  std::string remarks_;
};

}  // namespace wafer::shell
