#pragma once

#include <string>

#include "script.hpp"
#include "target.hpp"

namespace wafer {

/// Runs a script for housekeeping: outside any queue or container, and without the target's setup unless `job` asks
/// for it. If it fails, this throws "cannot PURPOSE on TARGET" with what it printed on stderr. Otherwise it returns
/// that.
std::string run_chore(const Target& target, const shell::Script& script, const std::string& purpose,
                      const Streams& streams, Object job = {});

}  // namespace wafer
