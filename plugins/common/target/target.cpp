#include "target.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "probes.hpp"

namespace wafer {
namespace {

Json find_settings(const Context& context, const std::string& wanted) {
  const std::vector<Target> targets = Target::all(context);
  if (const auto named = std::ranges::find(targets, wanted, &Target::name); named != targets.end()) {
    return named->settings();
  }

  const Target* chosen = nullptr;
  std::vector<std::string> names;
  for (const Target& target : targets) {
    const std::vector<std::string> gpus = known_gpus(context, target);
    names.push_back(target.name() + (gpus.empty() ? "" : " (" + gpus.front() + ")"));
    const bool has_it = std::ranges::any_of(gpus, [&](const std::string& gpu) { return names_gpu(wanted, gpu); });
    if (has_it && (!chosen || context.setting("default_target") == Json(target.name()))) chosen = &target;
  }
  if (chosen) return chosen->settings();
  throw usage_error(
      fmt::format("there is no target '{}', and none is known to have such a GPU", wanted),
      fmt::format("The targets are: {}. 'wafer config targets init ssh' adds one.", fmt::join(names, ", ")));
}

}  // namespace

Target::Target(const Context& context, const Json& which)
    : context_(context), settings_(which.is_object() ? which : find_settings(context, as_text(which))) {}

std::vector<Target> Target::all(const Context& context) {
  const Json configured = context.setting("targets");
  std::vector<Target> targets;
  const auto add = [&](const std::string& name) {
    Object settings = entries(configured, name);
    settings["name"] = name;
    settings.emplace("type", settings.contains("host") ? "ssh" : "local");
    targets.emplace_back(context, settings);
  };
  add("local");
  for (const auto& entry : configured.as_object()) {
    if (entry.key() != "local") add(entry.key());
  }
  return targets;
}

Json Target::describe(bool fresh) const { return call("describe", {{"fresh", fresh}}); }

Json Target::call(std::string_view method, Object request, const Streams& streams) const {
  request["target"] = settings_;
  return context_.call({text(settings_, "type"), kTargetInterface, method}, request, streams);
}

}  // namespace wafer
