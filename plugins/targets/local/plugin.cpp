#include <wafer/plugin.hpp>

#include "process.hpp"
#include "python.hpp"

namespace wafer::local {
namespace {

Json describe(const Context& context, const Json& input) {
  const Json& target = member(input, "target");
  const std::optional<Python> python = find_python(context, target);
  return Object{{"python", python ? Json(python->path) : Json()},
                {"python_source", python ? Json(python->source) : Json()},
                {"needs_gpu", !text(target, "gpu_ids").empty()},
                {"state_folder", context.folder("state").string()}};
}

Json run(const Context& context, const Json& input) {
  process::Command command{.argv = texts(input, "argv"),
                           .input = text(input, "input"),
                           .hold_input = flag(input, "hold_input"),
                           .timeout_seconds = number(input, "timeout")};
  if (const std::string ids = text(member(input, "target"), "gpu_ids"); !ids.empty()) {
    command.env = {{"CUDA_VISIBLE_DEVICES", ids}, {"HIP_VISIBLE_DEVICES", ids}};
  }
  const process::Outcome outcome = process::run(
      command, [&](std::string_view stream, std::string_view data) { context.stream(stream, data); },
      [&] { return context.cancelled(); });
  return Object{{"status", outcome.signal == 0 ? Json(outcome.status) : Json()},
                {"signal", outcome.signal == 0 ? Json() : Json(outcome.signal)},
                {"timed_out", outcome.timed_out}};
}

}  // namespace
}  // namespace wafer::local

WAFER_PLUGIN(plugin) {
  plugin.method(wafer::kTargetInterface, "describe", wafer::local::describe);
  plugin.method(wafer::kTargetInterface, "run", wafer::local::run);
}
