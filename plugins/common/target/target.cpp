#include "target.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "forms.hpp"
#include "probes.hpp"

namespace wafer {
namespace {

std::vector<Target> configured_targets(const Context& context) {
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

Array supplied_targets(const Context& context) {
  Array targets;
  for (const std::string& plugin : context.providers(kTargetSourceInterface)) {
    try {
      const Json answer = context.call({plugin, kTargetSourceInterface, "targets"}, Object());
      targets.insert(targets.end(), items(answer, "targets").begin(), items(answer, "targets").end());
    } catch (const Error& error) {
      if (error.status() == WAFER_INTERRUPTED) throw;
      context.warn(error.what());
    }
  }
  return targets;
}

Json find_settings(const Context& context, const std::string& wanted) {
  for (const Target& target : configured_targets(context)) {
    if (target.name() == wanted) return target.settings();
  }
  for (const Json& settings : supplied_targets(context)) {
    if (text(settings, "name") == wanted || text(settings, "id") == wanted) return settings;
  }

  const std::vector<Target> targets = Target::all(context);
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
  std::vector<Target> targets = configured_targets(context);
  for (const Json& settings : supplied_targets(context)) {
    if (std::ranges::count(targets, text(settings, "name"), &Target::name) == 0)
      targets.emplace_back(context, settings);
  }
  return targets;
}

Target Target::without_renting() const {
  Object settings = settings_.as_object();
  settings["never_rent"] = true;
  return {context_, settings};
}

std::string Target::identity() const {
  for (const char* key : {"identity", "host"}) {
    if (!text(settings_, key).empty()) return text(settings_, key);
  }
  return text(settings_, "type") == "local" ? "" : text(describe(), "identity");
}

Json Target::describe(bool fresh) const { return call("describe", {{"fresh", fresh}}); }

Json Target::call(std::string_view method, Object request, const Streams& streams) const {
  request["target"] = settings_;
  return forms::call(context_, {text(settings_, "type"), kTargetInterface, method}, request, streams);
}

}  // namespace wafer
