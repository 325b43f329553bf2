// Adding and removing targets.
#include <algorithm>
#include <sstream>

#include <fmt/ranges.h>
#include <wafer/strings.hpp>

#include "commands.hpp"
#include "probes.hpp"

namespace wafer::roster {
namespace {

namespace fs = std::filesystem;

// A dot would split the key of a setting.
bool is_name_character(unsigned char c) { return std::isalnum(c) || c == '-' || c == '_'; }

// The vendors' libraries stop at a word that they do not know, and then show no GPU.
std::string check_gpu_ids(std::string ids) {
  std::erase(ids, ' ');
  std::istringstream list(ids + ",");
  for (std::string id; std::getline(list, id, ',');) {
    const bool is_number = !id.empty() && id.find_first_not_of("0123456789") == std::string::npos;
    if (!is_number && !id.starts_with("GPU-") && !id.starts_with("MIG-")) {
      throw usage_error(
          fmt::format("GPU ids are numbers or UUIDs with commas between, such as 0,1, but got '{}'", ids));
    }
  }
  return ids;
}

// The plugin's own check, which also proposes a name, and says what a target that `rents` will do.
Object check_with_plugin(const Context& context, const Object& settings) {
  const std::string type = as_text(settings.at("type"));
  if (const auto known = context.providers(kTargetInterface); std::ranges::count(known, type) == 0) {
    throw input_error(fmt::format("there is no type of target '{}'", type),
                      fmt::format("The types are: {}.", fmt::join(known, ", ")));
  }
  const Json answer = Target(context, settings).call("check", {});
  std::string name = text(answer, "name");
  std::ranges::replace_if(name, std::not_fn(is_name_character), '-');
  return {{"name", name}, {"rents", member(answer, "rents")}};
}

bool is_known(const Context& context, const std::string& name) {
  return std::ranges::count(Target::all(context), name, &Target::name) > 0;
}

std::string key_of(const std::string& name, std::string_view setting) {
  return fmt::format("targets.{}.{}", name, setting);
}

Object check_types(const Context& context, Object settings) {
  for (auto& [name, value] : settings) {
    const std::string key = key_of("NAME", name);
    value = member(member(context.host("check_settings", {{"values", Object{{key, value}}}}), "values"), key);
    if (name == "gpu_ids") value = check_gpu_ids(as_text(value));
  }
  return settings;
}

std::string local_file(const std::string& typed) {
  const char* home = std::getenv("HOME");
  if (typed.starts_with("~/") && home) return home + typed.substr(1);
  return fs::exists(typed) ? fs::absolute(typed).lexically_normal().string() : typed;
}

}  // namespace

Json init(const Context& context, const Json& request) {
  Object arguments = entries(request, "arguments");
  Object settings{{"type", member(request, "type")}};
  const auto is_setting = [](std::string_view option) {
    return option != "force" && option != "default" && option != "no-detect";
  };
  // With any setting given, only what is required is asked.
  const bool ask_all = std::ranges::none_of(arguments, [&](const auto& entry) { return is_setting(entry.key()); });

  for (const Json& question : items(request, "questions")) {
    const std::string option = text(question, "option");
    const bool required = flag(question, "required");
    if (!arguments.contains(option) && !text(question, "text").empty() && (ask_all || required)) {
      const std::string answer(trimmed(context.ask(text(question, "text") + ": ").value_or("")));
      if (!answer.empty()) arguments[option] = answer;
    }
    if (required && !arguments.contains(option)) {
      const std::string command = "wafer config targets init " + text(request, "type");
      throw usage_error(fmt::format("'{}' needs --{}", command, option), fmt::format("See '{} --help'.", command));
    }
    if (flag(question, "file") && arguments.contains(option))
      arguments[option] = local_file(as_text(arguments[option]));
  }
  for (const auto& [option, value] : arguments) {
    std::string key = option;
    std::ranges::replace(key, '-', '_');
    if (is_setting(option)) settings[key] = value;
  }
  if (ask_all) {
    const std::string proposed = text(check_with_plugin(context, settings), "name");
    const std::string answer(trimmed(context.ask(fmt::format("Name (default: {}): ", proposed)).value_or("")));
    if (!answer.empty()) settings["name"] = answer;
  }
  return to_json(add_target(context, settings, arguments, Unreachable::refuse));
}

Result add_target(const Context& context, Object settings, const Json& arguments, Unreachable rule) {
  const Json given = member(settings, "name");
  settings.erase("name");
  settings = check_types(context, std::move(settings));
  const Json checked = check_with_plugin(context, settings);
  const std::string name = given.is_null() ? text(checked, "name") : plain(given);
  check_name(name, "target");
  if (name == "local" && settings["type"] != "local")
    throw usage_error("the name 'local' is this machine's", "Give another with --name.");
  Object changes = removal_of(context, name);
  if (!changes.empty() && !flag(arguments, "force")) {
    throw usage_error(fmt::format("there is a target '{}' already", name),
                      "Replace it with --force, or give another --name.");
  }

  if (changes.empty() && name != "local" && is_known(context, name)) {
    throw usage_error(fmt::format("there is a workspace '{}' already", name), "Give another --name.");
  }

  for (const auto& [key, value] : settings) changes[key_of(name, key)] = value;
  if (flag(arguments, "default")) changes["default_target"] = name;
  settings["name"] = name;

  const Target target(context, settings);
  Json found;
  try {
    if (!flag(arguments, "no-detect") && text(checked, "rents").empty()) found = survey(context, target);
  } catch (const Error& error) {
    if (error.status() == WAFER_INTERRUPTED) throw;
    if (rule == Unreachable::refuse) {
      throw Error(error.status(), error.type(), error.what(),
                  error.hint() + (error.hint().empty() ? "" : "\n") +
                      "The target was not saved. --no-detect saves it without a probe.");
    }
    context.warn(fmt::format("'{}' has not been probed: {}", name, error.what()));
  }
  context.host("store_settings", {{"values", changes}});
  found.is_null() ? forget_probe(context, target) : save_probe(context, target, entries(found, "data"));

  Result result{.data = {{"name", name}, {"settings", settings}, {"probe", read_probe(context, target)}}};
  result.report.append(items(found, "report"))
      .paragraph(fmt::format("Added the target '{}'. Try: wafer run --target {} hostname", name, name));
  if (!text(checked, "rents").empty()) result.report.paragraph(text(checked, "rents"));
  return result;
}

void check_name(const std::string& name, std::string_view noun) {
  if (name.empty() || name.size() > 64 || name[0] == '-' || !std::ranges::all_of(name, is_name_character)) {
    throw usage_error(fmt::format("a {}'s name takes up to 64 letters, digits, '-' and '_', but got '{}'", noun, name),
                      noun == "target" ? "Give another with --name." : "");
  }
}

Object removal_of(const Context& context, const std::string& name) {
  Object changes;
  const Json configured = context.setting("targets");
  for (const auto& entry : entries(configured, name)) changes[key_of(name, entry.key())] = nullptr;
  for (const std::string& key : texts(context.host("settings"), "unknown")) {
    if (key.starts_with(key_of(name, ""))) changes[key] = nullptr;  // its plugin has gone
  }
  return changes;
}

Result remove_target(const Context& context, const Json& arguments) {
  const std::string name = text(arguments, "target");
  Object changes = removal_of(context, name);
  // A GPU's name is no way to choose what to remove.
  if (changes.empty() && name != "local" && is_known(context, name)) {
    throw usage_error(fmt::format("'{}' is a workspace", name), fmt::format("Run 'wafer workspaces delete {}'.", name));
  }
  if (changes.empty())
    throw usage_error(fmt::format("no target '{}' has been added", name), "'wafer config targets list' shows them.");
  const bool was_default = name != "local" && context.setting("default_target") == Json(name);
  if (was_default) changes["default_target"] = nullptr;
  const Target target(context, Json(name));
  context.host("store_settings", {{"values", changes}});
  forget_probe(context, target);
  if (name != "local" && is_known(context, name)) {
    context.warn(fmt::format("its machine is still rented. 'wafer workspaces delete {}' destroys it.", name));
  }

  Result result{.data = {{"name", name}}};
  result.report.paragraph(
      fmt::format("Removed the target '{}'.{}", name, was_default ? " The default is now 'local'." : ""));
  return result;
}

}  // namespace wafer::roster
