#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <wafer/call.hpp>

#include "folders.hpp"
#include "frontend.hpp"
#include "plugins/registry.hpp"
#include "settings/settings.hpp"

namespace wafer::core {

/// Routes calls: from the front end to a command, and from one plugin to another or to the host's services.
/// A library is loaded, and the settings are read, only when a call needs them.
class Host {
 public:
  Host(Folders folders, Frontend& frontend);

  const Folders& folders() const { return folders_; }
  const Registry& registry() const { return registry_; }
  Frontend& frontend() const { return frontend_; }
  const Settings& settings();

  /// What the user should know of the plugins and of the settings read so far.
  std::vector<std::string> warnings() const;

  /// The arguments as the command will receive them: checked, typed, and filled from settings and defaults.
  Object complete_arguments(const Command& command, const Object& given);

  /// Runs a command and returns {"data", "report", "failed"}. Unless `streams` says when to stop, the front end does.
  Json invoke(std::string_view command, const Object& arguments, const Streams& streams);

  /// Calls a method of a plugin, whether or not its manifest lists the interface.
  Json call(const Manifest& plugin, const Address& address, const Json& input, const Streams& streams);

  /// The table of a plugin, loaded on first use. Throws with the bare reason.
  const wafer_plugin& load(const Manifest& plugin);

  /// Makes the next use of the settings read the files again.
  void forget_settings() { settings_.reset(); }

 private:
  struct Frame;

  Json route(const Manifest& caller, const Address& address, const Json& input, const Streams& streams);

  Folders folders_;
  Frontend& frontend_;
  Registry registry_;
  std::optional<Settings> settings_;
  std::map<const Manifest*, const wafer_plugin*> tables_;
  int depth_ = 0;
};

}  // namespace wafer::core
