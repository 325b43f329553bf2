// Starts the Python harness on a target and relays its events. wafer_harness/session.py has the protocol.
#include <fmt/format.h>
#include <wafer/plugin.hpp>

#include "target.hpp"

namespace wafer::harness {
namespace {

constexpr std::size_t kMaxErrorBytes = 4096;

/// Collects the outcome from the harness's two output streams.
class Events {
 public:
  explicit Events(const Context& context) : context_(context) {}

  void feed(std::string_view stream, std::string_view data) {
    if (stream == "stderr") {
      errors_ += data;
      errors_.erase(0, errors_.size() - std::min(errors_.size(), kMaxErrorBytes));
      return;
    }
    for (std::size_t end = 0; (end = data.find('\n')) != std::string_view::npos; data.remove_prefix(end + 1)) {
      handle(std::exchange(line_, {}).append(data.substr(0, end)));
    }
    line_ += data;
  }

  /// The result, or the harness's error as an exception.
  Json result(const std::string& python) const {
    if (text(last_, "event") == "result") return member(last_, "result");
    if (text(last_, "event") == "error") {
      throw Error(static_cast<wafer_status>(*number(last_, "status")), text(last_, "type"), text(last_, "message"),
                  text(last_, "hint"));
    }
    throw environment_error(fmt::format("the harness ended without a result under {}", python),
                            errors_.empty() ? "It needs Python 3.10 or later. 'wafer doctor' checks that." : errors_);
  }

 private:
  void handle(const std::string& line) {
    // A start-up hook of the user's Python may print too.
    const std::size_t start = line.find(R"({"event": )");
    if (start == std::string::npos) return context_.log(line);
    last_ = parse_json(std::string_view(line).substr(start));
    if (text(last_, "event") == "progress") context_.progress(text(last_, "message"));
  }

  const Context& context_;
  std::string line_;
  std::string errors_;
  Json last_;
};

Json launch(const Context& context, const Target& target, const Array& argv, const std::string& input) {
  Events events(context);
  target.run({{"argv", argv}, {"input", input}, {"hold_input", true}},
             [&](std::string_view stream, std::string_view data) { events.feed(stream, data); });
  return events.result(as_text(argv.front()));
}

std::string launcher(const Context& context) { return context.folder("plugin") / "launch.py"; }

std::string warm_folder(const Json& machine) { return text(machine, "state_folder") + "/warm"; }

Json run(const Context& context, const Json& input) {
  const Target target(context, text(input, "target"));
  const Json machine = target.describe();
  const std::string python = text(machine, "python");
  if (python.empty()) {
    throw environment_error(
        fmt::format("the target '{}' has no Python 3.10 or later with PyTorch", target.name()),
        "Install it with 'python3 -m pip install torch', or name a Python that has it in WAFER_PYTHON.");
  }
  Object job = entries(input, "job");
  job["target"] = target.name();
  job["needs_gpu"] = flag(machine, "needs_gpu");

  // -S skips the site packages, which the warm process's client does not need.
  const bool warm = flag(input, "warm") && context.setting("warm.enabled").as_bool();
  const Array argv = warm ? Array{python,
                                  "-S",
                                  launcher(context),
                                  "run",
                                  warm_folder(machine),
                                  plain(context.setting("warm.idle_seconds"))}
                          : Array{python, launcher(context), "cold"};
  context.progress("starting PyTorch");
  return launch(context, target, argv, boost::json::serialize(job) + "\n");
}

Result control_warm(const Context& context, const Json& arguments, const std::string& action) {
  const Target target(context, text(arguments, "target"));
  const Json machine = target.describe();
  Result result{.data = {{"target", target.name()}, {"processes", Array()}}};
  if (const std::string python = text(machine, "python"); !python.empty()) {
    result.data["processes"] = items(
        launch(context, target, {python, "-S", launcher(context), action, warm_folder(machine)}, ""), "processes");
  }

  const Array& processes = result.data["processes"].as_array();
  if (processes.empty()) {
    result.report.paragraph("No warm process is running.");
  } else if (action == "stop") {
    result.report.paragraph(
        fmt::format("Stopped {} warm process{}.", processes.size(), processes.size() == 1 ? "" : "es"));
  } else {
    std::vector<Report::Row> rows;
    for (const Json& found : processes) {
      rows.push_back({member(found, "pid"), member(found, "jobs"), quantity(member(found, "exits_in_seconds"), "s"),
                      member(found, "torch"), member(found, "python")});
    }
    result.report.table({"Process", "Evaluations", "Exits in", "PyTorch", "Python"}, rows);
  }
  return result;
}

Result warm_status(const Context& context, const Json& arguments) { return control_warm(context, arguments, "status"); }
Result warm_stop(const Context& context, const Json& arguments) { return control_warm(context, arguments, "stop"); }

}  // namespace
}  // namespace wafer::harness

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kHarnessInterface, "run", wafer::harness::run);
  plugin.command("warm status", wafer::harness::warm_status);
  plugin.command("warm stop", wafer::harness::warm_stop);
}
