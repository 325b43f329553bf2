// The copies that Wafer keeps on a target. Each lies in the state folder there, below this machine's name and the
// original's whole path, so relative paths between files hold and two projects never meet.
#pragma once

#include <filesystem>
#include <string>

#include "push.hpp"

namespace wafer::transfer {

/// Absolute and without "." or "..". Links stay, unless a ".." follows one.
std::filesystem::path tidy(const std::filesystem::path& typed);

/// Where `wafer run` has its copy of a local path. On a target that shares this machine's files, that is the path
/// itself.
std::string copy_of(const Target& target, const std::filesystem::path& local);

/// The method `copy_folder`: {"target", "sync", "uploads"} gives {"folder"}, the working folder's copy.
Json copy_folder(const Context& context, const Json& request);

/// The method `send_sources`: {"target", "files", "folders", "uploads"} gives {"prefix"}, which turns a local path
/// into its copy's. The "folders" are those that the files may import from, and of a large one only sources are sent.
Json send_sources(const Context& context, const Json& request);

}  // namespace wafer::transfer
