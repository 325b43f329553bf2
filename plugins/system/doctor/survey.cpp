#include "survey.hpp"

#include <sstream>

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "script.hpp"

namespace wafer::doctor {
namespace {

// Enough for a first import of PyTorch from a network disk. A wedged driver makes nvidia-smi hang for ever.
constexpr int kProbeSeconds = 180;
// A container's image may have to be fetched first.
constexpr int kImageSeconds = 1800;

/// Reads the lines of probe.sh, and the last one of probe_torch.py.
class Findings {
 public:
  Findings(const Context& context, const Target& target, Json machine) : machine_(std::move(machine)) {
    found_ = {{"target", target.name()}, {"gpus", Array()},   {"counters", nullptr},           {"python", nullptr},
              {"torch", nullptr},        {"triton", nullptr}, {"tools", known_tools(context)}, {"problems", Array()}};
    for (Json& tool : list("tools")) tool.as_object().insert({{"path", nullptr}, {"version", nullptr}});
    if (const std::string problem = text(machine_, "python_problem"); !problem.empty()) add_problem(problem);
  }

  void read(const std::string& line) {
    if (line.starts_with(R"({"python")")) return read_python(parse_json(line));
    std::string fields[4];
    std::istringstream stream(line);
    for (std::string& field : fields) std::getline(stream, field, '\t');
    if (fields[0] == "gpu") {
      list("gpus").push_back(Object{{"vendor", fields[1]}, {"name", fields[2]}, {"driver", text_or_null(fields[3])}});
    }
    if (fields[0] == "counters")
      found_["counters"] = Object{{"readable", fields[1] == "yes"}, {"advice", text_or_null(fields[2])}};
    if (fields[0] == "problem") add_problem(fields[1]);
    if (fields[0] == "python") python_ = fields[1];
    for (Json& tool : list("tools")) {
      if (fields[0] != "tool" || text(tool, "name") != fields[1]) continue;
      tool.at("path") = fields[2];
      tool.at("version") = text_or_null(fields[3]);
    }
  }

  void add_problem(const std::string& problem) { list("problems").emplace_back(problem); }

  Object finish() {
    if (found_["python"].is_null() && !text(machine_, "python").empty()) {
      add_problem(text(machine_, "python") + " does not run as Python 3.10 or later");
    }
    return found_;
  }

 private:
  Array& list(const char* key) { return found_[key].as_array(); }

  // Where no Python has PyTorch, the one on PATH is described, and it is no news that it lacks it.
  void read_python(const Json& answer) {
    const bool chosen = !text(machine_, "python").empty();
    if (!text(machine_, "python_problem").empty()) return;
    found_["python"] = Object{{"path", python_},
                              {"version", member(answer, "python")},
                              {"source", chosen ? member(machine_, "python_source") : Json("PATH")}};
    if (!chosen) return;
    found_["torch"] = member(answer, "torch");
    found_["triton"] = member(answer, "triton");
    if (const std::string error = text(answer, "error"); !error.empty()) {
      add_problem(fmt::format("{} cannot use PyTorch: {}", python_, error));
    }
  }

  Json machine_;
  Object found_;
  std::string python_;
};

}  // namespace

Array known_tools(const Context& context) {
  return items(context.read_document(context.folder("plugin") / "tools.yaml"), "tools");
}

Object survey(const Context& context, const Target& target) {
  const Json machine = target.describe(true);
  std::vector<std::string> argv = shell::Script()
                                      .set("python", text(machine, "python"))
                                      .add(read_file(context.folder("plugin") / "probe.sh"))
                                      .argv();
  for (const Json& tool : known_tools(context)) argv.push_back(text(tool, "name"));

  context.progress("looking for GPUs, tools and PyTorch");
  const bool contained = !text(target.settings(), "docker_image").empty();
  const int limit = contained ? kImageSeconds : kProbeSeconds;
  std::stringstream output;
  std::string errors;
  const Json outcome = target.run({{"argv", boost::json::value_from(argv)},
                                   {"input", read_file(context.folder("plugin") / "probe_torch.py")},
                                   {"timeout", limit}},
                                  {[&](std::string_view stream, std::string_view data) {
                                    stream == "stdout" ? void(output << data) : void(errors += data);
                                  }});
  if (contained && output.view().empty() && member(outcome, "status") != 0) {
    throw environment_error(fmt::format("docker cannot start a container on '{}'", target.name()), errors);
  }

  Findings findings(context, target, machine);
  for (std::string line; std::getline(output, line);) findings.read(line);
  if (flag(outcome, "timed_out")) findings.add_problem(fmt::format("the probe did not finish within {} s", limit));
  return findings.finish();
}

}  // namespace wafer::doctor
