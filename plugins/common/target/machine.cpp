#include "machine.hpp"

#include <map>
#include <sstream>

#include <fmt/format.h>

#include "chore.hpp"
#include "job.hpp"

namespace wafer::shell {
namespace {

// Enough for a home folder on a busy network disk.
constexpr int kChoreSeconds = 120;

struct Output {
  std::string out;
  std::string errors;
};

Output ask(const Context& context, const Json& request, const Script& script, Object job, const std::string& purpose) {
  Output output;
  job["timeout"] = kChoreSeconds;
  const auto collect = [&](std::string_view, std::string_view data) { output.out += data; };
  output.errors = run_chore(Target(context, member(request, "target")), script, purpose, {collect}, std::move(job));
  return output;
}

std::vector<std::string> lines_of(const std::string& content) {
  std::vector<std::string> lines;
  std::istringstream stream(content);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Object ask_machine(const Context& context, const Json& request) {
  const Json& target = member(request, "target");
  const bool contained = !text(target, "docker_image").empty();
  const std::string named = text(target, "python");

  Script script;
  if (contained) {
    script.set("named", "sh");
  } else if (named.find('/') == std::string::npos) {
    script.set("named", named);
  } else {
    script.set_path("named", named);
  }
  script.set("key", fmt::format("{:x}", std::hash<std::string>()(text(target, "host") + text(target, "setup"))))
      .set("fresh", flag(request, "fresh") ? "yes" : "")
      .set_path("w_state", text(target, "folder"))
      .add(state_sh)
      .add(describe_sh);
  auto lines = lines_of(ask(context, request, script, {{"setup", true}}, "prepare Wafer's folder").out);
  lines.resize(4);
  if (contained) std::tie(lines[2], lines[3]) = std::pair(named.empty() ? "python3" : named, "the image");

  Object machine{
      {"home", lines[0]},      {"state_folder", lines[1]},         {"environment", lines[1] + "/venv"},
      {"shares_files", false}, {"python", text_or_null(lines[2])}, {"python_source", text_or_null(lines[3])}};
  if (!named.empty() && lines[2].empty()) {
    machine["python_problem"] = fmt::format("cannot run {}, the Python named by the target's settings", named);
  }
  return machine;
}

Json submit(const Context& context, const Json& request, Script script, const std::string& needs) {
  const std::string job = supervisor(request, "", text(request, "folder") + "/record").text();
  const Output output =
      ask(context, request, script.add(detached_sh), {{"input", job}, {"needs", needs}}, "start the job");
  const std::vector<std::string> lines = lines_of(output.out);
  if (lines.empty() || lines.back().empty()) throw environment_error("the job did not start", output.errors);
  return Object{{"handle", lines.back()}};
}

Json inspect(const Context& context, const Json& request, Script script, const std::string& needs) {
  const Json& offset = member(request, "offset");
  script.set("offset", offset.is_null() ? "" : plain(offset)).add(detached_sh);
  // A log may be long, and its reader slow.
  const Object job{{"needs", needs}, {"timeout", offset.is_null() ? Json(kChoreSeconds) : Json()}};
  const std::string events = run_chore(Target(context, member(request, "target")), script, "look at the job",
                                       {context.relay().on_output}, job);
  Ending ending;
  bool alive = false;
  bool cancelled = false;
  std::string detail;
  for (const std::string& event : lines_of(events)) {
    ending.note(event);
    alive |= event == "alive";
    cancelled |= event == "cancelled";
    if (event.starts_with("detail ")) detail = event.substr(7);
  }
  Object result = ending.to_json();
  result["state"] = alive && !ending.ended()             ? (ending.started ? "running" : "queued")
                    : cancelled                          ? "cancelled"
                    : ending.ended() || ending.timed_out ? "finished"
                                                         : "lost";
  result["detail"] = text_or_null(detail);
  return result;
}

Json cancel(const Context& context, const Json& request, Script script, const std::string& needs) {
  ask(context, request, script.add(detached_sh), {{"needs", needs}}, "cancel the job");
  return Object();
}

}  // namespace

Json describe_machine(const Context& context, const Json& request) {
  static std::map<std::string, Json> known;
  Json& machine = known[boost::json::serialize(member(request, "target"))];
  if (machine.is_null() || flag(request, "fresh")) machine = ask_machine(context, request);
  return machine;
}

Script launch_as_process(const Context&, const Json&) { return Script().add(end_job_sh).add(by_process_sh); }

void add_detached_jobs(Plugin& plugin, const Launcher& launcher, const std::string& needs) {
  for (const auto& method : {std::make_pair("submit", &submit), {"inspect", &inspect}, {"cancel", &cancel}}) {
    plugin.method(kTargetInterface, method.first, [=](const Context& context, const Json& request) {
      Script script = launcher(context, request);
      script.set("action", method.first);
      for (const char* key : {"id", "folder"}) script.set(key, text(request, key));
      return method.second(context, request, script, needs);
    });
  }
}

}  // namespace wafer::shell
