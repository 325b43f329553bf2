#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wafer::shell {

/// A word as a POSIX shell must be given it, with quotes only where they are needed.
std::string quote(std::string_view word);

bool is_variable_name(std::string_view name);

/// The arguments that run a user's shell line: by bash where there is one, since people type `source`.
std::vector<std::string> line_argv(const std::string& line);

/// Sixteen random hexadecimal digits.
std::string random_token();

/// Builds a POSIX shell script. Values are always quoted, so they stay data.
class Script {
 public:
  Script& set(std::string_view name, std::string_view value);
  /// Like set(), but "~" and a relative path start at the home folder of the machine that runs the script.
  Script& set_path(std::string_view name, std::string_view path);
  Script& set_arguments(const std::vector<std::string>& words);
  Script& add(std::string_view code);

  const std::string& text() const { return text_; }

  /// The arguments that run it. Others on the machine can see these, so it must hold no secret.
  std::vector<std::string> argv() const { return {"sh", "-c", text_, "wafer"}; }

  /// The script as the one line of input that boot_argv() waits for.
  std::string line() const;

 private:
  std::string text_;
};

/// Starts a shell that belongs to the job `token`, reads a script from one line of stdin and leaves it the rest.
/// Quoted, these words mean the same to csh and fish, and can be sent before the job is known.
std::vector<std::string> boot_argv(const std::string& token);

/// The text of the .sh files in this folder.
extern const char* const by_process_sh;
extern const char* const describe_sh;
extern const char* const detached_sh;
extern const char* const end_job_sh;
extern const char* const enter_sh;
extern const char* const report_sh;
extern const char* const state_sh;
extern const char* const supervise_sh;

}  // namespace wafer::shell
