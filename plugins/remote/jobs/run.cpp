#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "commands.hpp"
#include "ending.hpp"
#include "script.hpp"
#include "store.hpp"
#include "target.hpp"

namespace wafer::jobs {
namespace {

Object read_variables(const Json& arguments) {
  // Python would otherwise hold its output back, since that goes into a pipe.
  Object variables{{"PYTHONUNBUFFERED", "1"}};
  for (const std::string& typed : texts(arguments, "env")) {
    const std::size_t equals = typed.find('=');
    const std::string name = typed.substr(0, equals);
    const char* value = equals == std::string::npos ? std::getenv(name.c_str()) : typed.c_str() + equals + 1;
    if (!shell::is_variable_name(name)) throw usage_error(fmt::format("--env takes NAME=VALUE, but got '{}'", typed));
    if (!value) throw usage_error(fmt::format("--env {} has no value, and no such variable is set here", name));
    variables[name] = value;
  }
  return variables;
}

Object make_job(const Target& target, const Json& arguments) {
  const std::vector<std::string> words = texts(arguments, "command");
  Object job{{"argv", boost::json::value_from(words.size() == 1 ? shell::line_argv(words.front()) : words)},
             {"env", read_variables(arguments)},
             {"timeout", member(arguments, "timeout")}};
  const Json machine = target.describe();
  if (const std::string problem = text(machine, "python_problem"); !problem.empty()) {
    throw environment_error(problem, "Correct or remove that setting.");
  }
  job["python"] = member(machine, "python");
  return job;
}

std::string as_typed(std::vector<std::string> words) {
  if (words.size() > 1) std::ranges::transform(words, words.begin(), shell::quote);
  return fmt::format("{}", fmt::join(words, " "));
}

Result attend(const Context& context, const Target& target, const Object& job) {
  Tail out;
  Tail errors;
  const auto on_output = [&](std::string_view stream, std::string_view data) {
    (stream == "stdout" ? out : errors).append(data);
    context.stream(stream, data);
  };
  context.progress("");
  const Json outcome = target.run(job, {on_output, [&] { return context.read(); }});

  Result result{.data = {{"target", target.name()}, {"folder", job.at("cwd")}}, .exit_status = exit_code_of(outcome)};
  result.failed = result.exit_status != 0;
  add_ending(result.data, outcome);
  result.data.insert(
      {{"stdout", out.text()}, {"stderr", errors.text()}, {"truncated", out.truncated() || errors.truncated()}});
  if (flag(outcome, "timed_out")) {
    context.tell(
        fmt::format("wafer: the command on '{}' timed out after {} s", target.name(), plain(job.at("timeout"))));
  } else if (number(outcome, "signal")) {
    context.tell(fmt::format("wafer: the command on '{}' {}", target.name(), describe_ending(outcome)));
  }
  return result;
}

Result detach(const Context& context, const Target& target, Object job, const std::string& command) {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  const std::string id = shell::random_token().substr(0, 10);
  job["id"] = id;
  job["folder"] = text(target.describe(), "state_folder") + "/jobs/" + id;
  Object record{
      {"id", id},
      {"created", fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", fmt::gmtime(now.tv_sec), now.tv_nsec / 1'000'000)},
      {"target", target.settings()},
      {"command", command},
      {"cwd", job["cwd"]},
      {"folder", job["folder"]}};

  // It is on record first, so that a link which fails now cannot leave a job that nobody knows of.
  const JobStore store(context);
  store.save(record);
  try {
    record["handle"] = member(target.call("submit", job), "handle");
  } catch (const Error& error) {
    if (error.type() != "connection" && error.status() != WAFER_INTERRUPTED) store.remove(id);
    throw;
  }
  store.save(record);

  Result result{.data = {{"id", id}, {"target", target.name()}, {"handle", record["handle"]}, {"folder", job["cwd"]}}};
  result.report.paragraph(fmt::format("Started job {} on '{}'.", id, target.name()))
      .fields({{"Output", Json("wafer jobs logs --follow " + id)}, {"Stop", Json("wafer jobs cancel " + id)}});
  return result;
}

}  // namespace

Result run_in_copy(const Context& context, const Json& arguments) {
  const Target target(context, member(arguments, "target"));
  Object job = make_job(target, arguments);
  const Object request{
      {"target", target.settings()}, {"sync", !flag(arguments, "no-sync")}, {"uploads", items(arguments, "upload")}};
  job["cwd"] = member(context.call({"transfer", kTransferInterface, "copy_folder"}, request), "folder");
  return flag(arguments, "detach") ? detach(context, target, job, as_typed(texts(arguments, "command")))
                                   : attend(context, target, job);
}

Result run_at_home(const Context& context, const Json& arguments) {
  const Target target(context, member(arguments, "target"));
  Object job = make_job(target, arguments);
  job["cwd"] = member(target.describe(), "home");
  return attend(context, target, job);
}

}  // namespace wafer::jobs
