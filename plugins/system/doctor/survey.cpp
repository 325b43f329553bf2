#include "survey.hpp"

#include <sstream>

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "target.hpp"

namespace wafer::doctor {
namespace {

// Enough for a first import of PyTorch from a network disk. A wedged driver makes nvidia-smi hang for ever.
constexpr int kProbeSeconds = 120;

// Runs one of this plugin's scripts, which goes in on stdin, and returns its lines.
std::vector<std::string> run_script(const Context& context, const Target& target, const Array& argv, const char* script,
                                    Array& problems) {
  std::string output;
  const Json outcome =
      target.run({{"argv", argv}, {"input", read_file(context.folder("plugin") / script)}, {"timeout", kProbeSeconds}},
                 [&](std::string_view stream, std::string_view data) { output += stream == "stdout" ? data : ""; });
  if (flag(outcome, "timed_out"))
    problems.emplace_back(fmt::format("{} did not finish within {} s", script, kProbeSeconds));
  std::vector<std::string> lines;
  std::istringstream stream(output);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void survey_machine(const Context& context, const Target& target, Object& found, Array& problems) {
  Array tools = items(context.read_document(context.folder("plugin") / "tools.yaml"), "tools");
  Array argv{"sh", "-s"};
  for (Json& tool : tools) {
    argv.push_back(member(tool, "name"));
    tool.as_object().insert({{"path", nullptr}, {"version", nullptr}});
  }

  Array gpus;
  for (const std::string& line : run_script(context, target, argv, "probe.sh", problems)) {
    std::string fields[4];
    std::istringstream stream(line);
    for (std::string& field : fields) std::getline(stream, field, '\t');
    if (fields[0] == "gpu")
      gpus.push_back(Object{{"vendor", fields[1]}, {"name", fields[2]}, {"driver", text_or_null(fields[3])}});
    if (fields[0] == "problem") problems.emplace_back(fields[1]);
    for (Json& tool : tools) {
      if (fields[0] != "tool" || text(tool, "name") != fields[1]) continue;
      tool.as_object()["path"] = fields[2];
      tool.as_object()["version"] = text_or_null(fields[3]);
    }
  }
  found["gpus"] = gpus;
  found["tools"] = tools;
}

void survey_python(const Context& context, const Target& target, Object& found, Array& problems) {
  const Json machine = target.describe();
  const std::string python = text(machine, "python");
  if (python.empty()) return;

  const auto lines = run_script(context, target, {python, "-"}, "probe_torch.py", problems);
  if (lines.empty() || !lines.back().starts_with('{'))
    throw environment_error(python + " does not run as Python 3.10 or later");
  const Json answer = parse_json(lines.back());
  found["python"] =
      Object{{"path", python}, {"version", member(answer, "python")}, {"source", member(machine, "python_source")}};
  found["torch"] = member(answer, "torch");
  found["triton"] = member(answer, "triton");
  if (const std::string error = text(answer, "error"); !error.empty()) {
    problems.emplace_back(fmt::format("{} cannot use PyTorch: {}", python, error));
  }
}

}  // namespace

Object survey(const Context& context, const std::string& target_name) {
  const Target target(context, target_name);
  Object found{{"target", target.name()}, {"python", nullptr}, {"torch", nullptr}, {"triton", nullptr}};
  Array problems;
  context.progress("looking for GPUs and tools");
  survey_machine(context, target, found, problems);
  context.progress("importing PyTorch");
  try {
    survey_python(context, target, found, problems);
  } catch (const Error& error) {
    if (error.status() == WAFER_INTERRUPTED) throw;
    problems.emplace_back(error.what());
  }
  found["problems"] = problems;
  return found;
}

}  // namespace wafer::doctor
