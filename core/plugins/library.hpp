#pragma once

#include <filesystem>

#include <wafer/abi.h>

namespace wafer::core {

/// Loads a plugin's library for the rest of the process and returns its table. Throws with the reason.
const wafer_plugin& load_library(const std::filesystem::path& file);

}  // namespace wafer::core
