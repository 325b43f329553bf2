// The methods of wafer.target/1 that follow from `run`, on any machine with a POSIX shell.
#pragma once

#include <functional>
#include <string>

#include <wafer/plugin.hpp>

#include "script.hpp"

namespace wafer::shell {

/// Answers `describe` by asking the machine, through the calling plugin's own `run`. Once for each process.
Json describe_machine(const Context& context, const Json& request);

/// Gives the shell functions launch, look and stop for a request. by_process.sh shows what they do.
using Launcher = std::function<Script(const Context&, const Json& request)>;

Script launch_as_process(const Context& context, const Json& request);

/// Adds `submit`, `inspect` and `cancel`. `needs` is a program that they may have to ask a login shell for.
void add_detached_jobs(Plugin& plugin, const Launcher& launcher, const std::string& needs = {});

}  // namespace wafer::shell
