#pragma once

#include <filesystem>

#include <wafer/json.hpp>

namespace wafer::core {

/// How deeply a document may nest. Far beyond real files, and far from the end of the stack.
inline constexpr int kMaxDepth = 64;

/// Reads a file of at most 16 MiB that a person wrote: YAML if it is named so, and otherwise JSON.
Json read_document(const std::filesystem::path& path);

}  // namespace wafer::core
