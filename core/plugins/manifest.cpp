#include "plugins/manifest.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>
#include <wafer/files.hpp>

#include "documents/document.hpp"

namespace wafer::core {
namespace {

constexpr int kManifestVersion = 1;

bool is_name(const std::string& name, std::string_view also) {
  const auto allowed = [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || also.find(c) != std::string_view::npos;
  };
  return !name.empty() && name[0] != '-' && std::ranges::all_of(name, allowed);
}

Command parse_command(const Json& declaration, const std::string& plugin, Depth depth) {
  Command command{.name = text(declaration, "name"),
                  .plugin = plugin,
                  .summary = text(declaration, "summary"),
                  .effect = text(declaration, "effect"),
                  .examples = texts(declaration, "examples"),
                  .lead = integer(declaration, "lead").value_or(0)};
  if (!is_name(command.name, "-_ ")) throw input_error(fmt::format("'{}' is not a valid command name", command.name));
  if (command.effect != "reads" && command.effect != "writes" && command.effect != "runs" &&
      command.effect != "spends") {
    throw input_error(fmt::format("the command '{}' needs an effect: reads, writes, runs or spends", command.name));
  }
  if (depth == Depth::outline) return command;

  command.description = text(declaration, "description");
  command.timing = member(declaration, "timing");
  command.tool = member(declaration, "tool");
  for (const Json& item : items(declaration, "options")) {
    Option option = parse_option(item);
    for (const Option& other : command.options) {
      if (other.name == option.name || (!option.letter.empty() && other.letter == option.letter)) {
        throw input_error(fmt::format("the command '{}' declares '{}' twice", command.name, option.name));
      }
    }
    command.options.push_back(std::move(option));
  }
  return command;
}

Manifest parse_manifest(const Json& document, const std::filesystem::path& file, Depth depth) {
  if (member(document, "version") != kManifestVersion) {
    throw input_error(fmt::format("its manifest has version {}, and this wafer reads version {}",
                                  boost::json::serialize(member(document, "version")), kManifestVersion));
  }
  Manifest manifest{.name = text(document, "name"),
                    .summary = text(document, "summary"),
                    .abi = plain(member(document, "abi")),
                    .file = file,
                    .library = file.parent_path() / "plugin.so",
                    .interfaces = texts(document, "interfaces")};
  if (!is_name(manifest.name, "-_")) throw input_error(fmt::format("'{}' is not a valid plugin name", manifest.name));

  int major = 0;
  int minor = 0;
  if (std::sscanf(manifest.abi.c_str(), "%4d.%4d", &major, &minor) < 1) {
    throw input_error(fmt::format("its manifest needs abi: \"{}.{}\"", WAFER_ABI_MAJOR, WAFER_ABI_MINOR));
  }
  check_abi(major, minor);

  for (const auto& [name, summary] : entries(document, "groups")) manifest.groups[name] = as_text(summary);
  for (const Json& item : items(document, "commands"))
    manifest.commands.push_back(parse_command(item, manifest.name, depth));
  for (const Json& item : items(document, "settings")) manifest.settings.push_back(parse_option(item));
  return manifest;
}

// A compiled manifest takes the strict parser, which is quicker. The lenient one gives the better error.
Json read_quickly(const std::filesystem::path& file, boost::json::monotonic_resource& memory) {
  if (file.native().ends_with(".json")) {
    boost::system::error_code failed;
    Json document = boost::json::parse(read_file(file), failed, &memory);
    if (!failed) return document;
  }
  return read_document(file);
}

}  // namespace

Manifest read_manifest(const std::filesystem::path& file, Depth depth) {
  boost::json::monotonic_resource memory(1 << 15);
  const Json document = read_quickly(file, memory);
  try {
    return parse_manifest(document, file, depth);
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    throw input_error("a value in its manifest has the wrong type");
  }
}

std::optional<std::string> name_in(const std::filesystem::path& file) try {
  std::string name = text(read_document(file), "name");
  return is_name(name, "-_") ? std::optional(std::move(name)) : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

void check_abi(int major, int minor) {
  if (major == WAFER_ABI_MAJOR && minor <= WAFER_ABI_MINOR) return;
  throw environment_error(fmt::format("it was built for ABI {}.{}, and this wafer has ABI {}.{}", major, minor,
                                      WAFER_ABI_MAJOR, WAFER_ABI_MINOR));
}

}  // namespace wafer::core
