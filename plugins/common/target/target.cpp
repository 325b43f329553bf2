#include "target.hpp"

#include <fmt/ranges.h>

namespace wafer {

Target::Target(const Context& context, const std::string& name) : context_(context), name_(name) {
  const Json configured = context.setting("targets");
  if (name != "local" && member(configured, name).is_null()) {
    std::vector<std::string> names{"local"};
    for (const auto& entry : configured.as_object()) {
      if (entry.key() != "local") names.emplace_back(entry.key());
    }
    throw usage_error(fmt::format("there is no target '{}'", name),
                      fmt::format("The targets are: {}.", fmt::join(names, ", ")));
  }
  settings_ = entries(configured, name);
  plugin_ = settings_.contains("type") ? as_text(settings_["type"]) : "local";
}

Json Target::describe() const {
  return context_.call({plugin_, kTargetInterface, "describe"}, Object{{"target", settings_}});
}

Json Target::run(Object job, const StreamHandler& on_output) const {
  job["target"] = settings_;
  return context_.call({plugin_, kTargetInterface, "run"}, job, on_output);
}

}  // namespace wafer
