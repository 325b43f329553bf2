#include "templates.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "forms.hpp"
#include "model.hpp"

namespace wafer::agent {
namespace {

namespace fs = std::filesystem;

bool is_yaml(const fs::path& file) { return file.extension() == ".yaml" || file.extension() == ".yml"; }

std::vector<fs::path> users_templates(const Context& context) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(context.folder("config") / "templates", absent)) {
    if (is_yaml(file)) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

bool answers_to(const Template& one, const std::string& name) {
  return one.name() == name || std::ranges::count(texts(one.facts, "aliases"), name) > 0;
}

// One that is broken must not hide the others.
template <typename Read>
void add_template(const Context& context, std::vector<Template>& all, Read read) {
  try {
    all.push_back(read());
  } catch (const Error& error) {
    if (error.status() == WAFER_INTERRUPTED) throw;
    context.warn(error.what());
  }
}

void add_plugins_templates(const Context& context, std::vector<Template>& all) {
  for (const std::string& plugin : context.providers(model::kTemplateInterface)) {
    add_template(context, all, [&] {
      Template one{forms::call(context, {plugin, model::kTemplateInterface, "describe"}, Object()), plugin};
      for (const Template& first : all) {
        if (first.plugin.empty() || !answers_to(first, one.name())) continue;
        throw environment_error(fmt::format("the template of the plugin '{}' is not used: '{}' has the name '{}'",
                                            plugin, first.plugin, one.name()));
      }
      return one;
    });
  }
}

std::string suggestion(const Context& context, const std::string& typed, const Array& names, const std::string& rest) {
  const std::string hint = text(context.host("suggest", {{"typed", typed}, {"candidates", names}}), "hint");
  return hint.empty() ? rest : hint;
}

std::string arguments_in_short(const Json& facts) {
  std::vector<std::string> names;
  for (const Json& argument : items(facts, "arguments")) {
    const std::string name = text(argument, "name");
    names.push_back(flag(argument, "required") ? name : "[" + name + "]");
  }
  return fmt::format("{}", fmt::join(names, " "));
}

}  // namespace

Template find_template(const Context& context, const std::string& name) {
  if (is_yaml(name) || name.find('/') != std::string::npos) return read_template(context, fs::absolute(name));
  Array names;
  for (const fs::path& file : users_templates(context)) {
    if (file.stem() == name) return read_template(context, file);
    names.emplace_back(file.stem().string());
  }
  std::vector<Template> all;
  add_plugins_templates(context, all);
  for (Template& one : all) {
    if (answers_to(one, name)) return std::move(one);
    names.emplace_back(one.name());
  }
  throw usage_error(fmt::format("there is no template '{}'", name),
                    suggestion(context, name, names, "'wafer agent --list-templates' shows those that there are."));
}

Object check_args(const Context& context, const Template& chosen, const Json& options, Object earlier) {
  Array names;
  for (const Json& argument : items(chosen.facts, "arguments")) names.push_back(member(argument, "name"));
  const auto check_is_known = [&](const std::string& name) {
    if (std::ranges::count(names, Json(name)) > 0) return;
    const std::string all = names.empty() ? "It takes none." : "It takes: " + arguments_in_short(chosen.facts);
    throw usage_error(fmt::format("the template {} has no argument '{}'", chosen.name(), name),
                      suggestion(context, name, names, all));
  };
  Object args = std::move(earlier);
  for (const std::string& pair : texts(options, "args")) {
    const std::size_t sign = pair.find('=');
    if (sign == std::string::npos) throw usage_error(fmt::format("--args takes KEY=VALUE, but got '{}'", pair));
    check_is_known(pair.substr(0, sign));
    // No shell expands the "~" of trace=~/file.
    const char* home = pair.substr(sign).starts_with("=~/") ? std::getenv("HOME") : nullptr;
    args[pair.substr(0, sign)] = home ? home + pair.substr(sign + 2) : pair.substr(sign + 1);
  }
  for (const char* name : {"corpus", "target"}) {
    if (member(options, name).is_null()) continue;
    check_is_known(name);
    args[name] = member(options, name);
  }
  for (const Json& argument : items(chosen.facts, "arguments")) {
    const std::string name = text(argument, "name");
    if (args.contains(name) && args[name] != "") continue;
    if (const Json& fallback = member(argument, "default"); !fallback.is_null()) {
      args[name] = plain(fallback);
    } else if (flag(argument, "required")) {
      throw usage_error(fmt::format("the template {} needs --args {}=VALUE", chosen.name(), name),
                        text(argument, "help"));
    }
  }
  return args;
}

Result list_templates(const Context& context) {
  std::vector<Template> all;
  for (const fs::path& file : users_templates(context)) {
    add_template(context, all, [&] { return read_template(context, file); });
  }
  add_plugins_templates(context, all);
  Array list;
  std::vector<Report::Row> rows, details;
  for (const Template& one : all) {
    list.push_back(Object{{"name", one.name()},
                          {"summary", member(one.facts, "summary")},
                          {"arguments", items(one.facts, "arguments")},
                          {"plugin", text_or_null(one.plugin)},
                          {"file", text_or_null(one.file)}});
    rows.push_back({Json(one.name()), Json(text(one.facts, "summary"))});
    for (const Json& argument : items(one.facts, "arguments")) {
      const Json& fallback = member(argument, "default");
      const Json usual = !fallback.is_null() ? fallback : Json(flag(argument, "required") ? "(required)" : "");
      details.push_back({Json(one.name()), member(argument, "name"), usual, Json(text(argument, "help"))});
    }
  }
  Result result{.data = {{"templates", list}}};
  result.report.table({"Template", "Does"}, rows).table({"Template", "Argument", "Default", "Meaning"}, details);
  return result;
}

}  // namespace wafer::agent
