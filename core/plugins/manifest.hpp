#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugins/option.hpp"

namespace wafer::core {

/// One user-facing action. The command line, its help and the checks of its arguments all come from this.
struct Command {
  /// Its words on the command line, such as "runs list".
  std::string name;
  std::string plugin;
  std::string summary;
  /// The most that it does: "reads", "writes", "runs" (the user's code) or "spends" (money).
  std::string effect;
  std::vector<std::string> examples;
  /// Its place, from 1, among the commands that the top-level help leads with. 0 for the others.
  std::int64_t lead = 0;

  // Absent from an outline.
  std::string description;
  std::vector<Option> options;
  /// Which GPUs it needs to itself: {"gpus", "if", "unless"}, or null.
  Json timing;
  /// How it is offered to a model: "never", {"effects", "options"}, or null.
  Json tool;
};

/// All that the host knows of a plugin without loading its library.
struct Manifest {
  std::string name;
  std::string summary;
  std::string abi;
  std::filesystem::path file;
  std::filesystem::path library;
  std::vector<std::string> interfaces;
  /// The summaries of words that only lead to other commands, such as "runs".
  std::map<std::string, std::string> groups;
  std::vector<Command> commands;
  std::vector<Option> settings;
};

/// Every start reads every manifest, but needs the options of one command at most.
enum class Depth { outline, full };

/// Reads plugin.json or plugin.yaml. Throws if it is malformed or made for another ABI.
Manifest read_manifest(const std::filesystem::path& file, Depth depth);

/// The plugin's name, if a manifest that is flawed has a valid one.
std::optional<std::string> name_in(const std::filesystem::path& file);

/// Throws unless this host can run code that was built for the ABI `major`.`minor`.
void check_abi(int major, int minor);

}  // namespace wafer::core
