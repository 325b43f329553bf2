#include "cli/help.hpp"

#include <fmt/ranges.h>

#include "cli/command_line.hpp"

namespace wafer::core {
namespace {

using Fields = std::vector<Report::Field>;

std::string usage_of(const std::string& name, const Command* command) {
  std::string usage = name.empty() ? "wafer" : "wafer " + name;
  if (!command) return usage + " COMMAND [OPTIONS]";
  for (const Option& option : command->options) {
    const std::string word = option.placeholder + (option.repeated ? "..." : "");
    if (option.positional) usage += option.required ? " " + word : " [" + word + "]";
    if (!option.positional && option.required) usage += " " + label_of(option) + " " + word;
  }
  return usage + " [OPTIONS]";
}

Report::Field describe(const Option& option, const Registry& registry) {
  std::string label = label_of(option);
  if (!option.positional) {
    label.insert(0, option.letter.empty() ? "    " : "-" + option.letter + ", ");
    if (option.type != Type::flag) label += " " + option.placeholder;
  }
  std::string help = option.help;
  if (!option.choices.empty()) help += fmt::format(": {}", fmt::join(option.choices, ", "));
  const auto setting = registry.settings().find(option.setting);
  const Json& fallback = setting == registry.settings().end() ? option.fallback : setting->second->fallback;
  if (!fallback.is_null()) help += " (default " + plain(fallback) + ")";
  return {label, Json(help)};
}

Array to_data(const Fields& fields) {
  Array list;
  for (const auto& [label, help] : fields) {
    list.push_back(Object{{"name", label.substr(label.find_first_not_of(' '))}, {"help", help}});
  }
  return list;
}

}  // namespace

Result help_for(const std::string& name, const Registry& registry) {
  const Command* command = registry.find_command(name);
  const std::string summary = name.empty() ? "Wafer tells you whether a GPU kernel is right and whether it is faster"
                                           : registry.summary_of(name);

  const std::string prefix = name.empty() ? "" : name + " ";
  Fields commands;
  for (const std::string& word : registry.words_after(name)) {
    commands.push_back({word, Json(registry.summary_of(prefix + word))});
  }
  Fields options;
  if (command) {
    for (const Option& option : command->options) options.push_back(describe(option, registry));
  }
  Fields globals;
  for (const Option& option : global_options()) globals.push_back(describe(option, registry));

  Result result{.data = {{"usage", usage_of(name, command)},
                         {"summary", summary},
                         {"commands", to_data(commands)},
                         {"options", to_data(options)}}};
  if (!summary.empty()) result.report.paragraph(summary + ".");
  result.report.code(usage_of(name, command), "Usage");
  if (command && !command->description.empty()) result.report.paragraph(command->description);
  result.report.fields(commands, "Commands").fields(options, "Options").fields(globals, "Options of every command");
  if (command) result.report.code(fmt::format("{}", fmt::join(command->examples, "\n")), "Examples");
  if (name.empty()) result.report.paragraph("'wafer COMMAND --help' shows a command's options and examples.");
  return result;
}

}  // namespace wafer::core
