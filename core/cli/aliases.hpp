#pragma once

#include <map>
#include <string>
#include <vector>

#include "folders.hpp"

namespace wafer::core {

/// Other spellings of commands: leading words, and the arguments that take their place.
using Aliases = std::map<std::string, std::vector<std::string>>;

/// The shipped table, with the rows of the user's aliases.yaml over it.
Aliases read_aliases(const Folders& folders);

}  // namespace wafer::core
