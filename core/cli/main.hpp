#pragma once

#include <string>
#include <vector>

namespace wafer::core {

/// Runs one command line, given without the program's name, and returns the exit status.
int run_command_line(const std::vector<std::string>& words);

}  // namespace wafer::core
