#include "options.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "device.hpp"
#include "script.hpp"

namespace wafer::evaluate {

namespace fs = std::filesystem;

std::string tidy(const fs::path& typed) {
  const bool climbs = std::ranges::count(typed, fs::path("..")) > 0;
  const fs::path path = climbs ? fs::canonical(typed) : fs::absolute(typed).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

Stage last_stage(const Json& arguments) {
  const bool times =
      flag(arguments, "benchmark") || !text(arguments, "against").empty() || number(arguments, "resolution");
  Stage last = text(arguments, "stages").empty() ? Stage::correctness : Stage::compile;
  std::istringstream list(text(arguments, "stages"));
  for (std::string word; std::getline(list, word, ',');) {
    std::erase(word, ' ');
    if (word == "benchmark" || word == "all") {
      last = Stage::benchmark;
    } else if (word == "correctness" || word == "defense") {
      last = std::max(last, Stage::correctness);
    } else if (word != "compile") {
      throw usage_error(
          fmt::format("--stages takes compile, correctness, benchmark, defense or all, but got '{}'", word));
    }
  }
  if (!flag(arguments, "compile-only")) return times ? Stage::benchmark : last;
  if (times || last == Stage::benchmark || flag(arguments, "sanitize")) {
    throw usage_error("--compile-only runs nothing, so it can neither time nor sanitize");
  }
  return Stage::compile;
}

std::string choose_device(const Json& arguments) {
  std::string device = parse_device(text(arguments, "device"));
  const Json& id = member(arguments, "gpu-id");
  if (id.is_null()) return device;
  if (device != "auto" && device != "cuda") throw usage_error(fmt::format("--gpu-id contradicts --device {}", device));
  return "cuda:" + plain(id);
}

Object make_build(const Json& arguments) {
  Array includes;
  for (const std::string& typed : texts(arguments, "include")) {
    // An absolute path may be the target's.
    if (!fs::is_directory(typed) && !typed.starts_with('/'))
      throw input_error(fmt::format("{} is not a folder (-I)", typed));
    includes.emplace_back(fs::is_directory(typed) ? tidy(typed) : typed);
  }
  Array archs;
  for (const std::string& typed : texts(arguments, "arch")) {
    std::istringstream list(typed);
    for (std::string arch; std::getline(list, arch, ',');) archs.emplace_back(arch);
  }
  return {{"compiler", member(arguments, "compiler")},
          {"archs", archs},
          {"includes", includes},
          {"defines", items(arguments, "define")},
          {"flags", items(arguments, "flags")},
          {"workspace_mib", member(arguments, "workspace-mib")},
          {"keep", !text(arguments, "keep").empty()}};
}

Object read_overrides(const Context& context, const Json& arguments) {
  Object values;
  for (const std::string& typed : texts(arguments, "set")) {
    const std::size_t equals = typed.find('=');
    const std::string name = typed.substr(0, equals);
    if (equals == std::string::npos || equals + 1 == typed.size() || !shell::is_variable_name(name)) {
      throw usage_error(fmt::format("--set takes NAME=VALUE, but got '{}'", typed));
    }
    values[name] = member(context.host("parse_yaml", {{"text", typed.substr(equals + 1)}, {"source", "--set " + name}}),
                          "document");
  }
  return values;
}

}  // namespace wafer::evaluate
