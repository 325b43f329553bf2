// How evaluators find the files of a problem that the user has not named.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <wafer/context.hpp>

namespace wafer::problem {

using Folders = std::vector<std::filesystem::path>;

/// The folder that was named, then those of the files that were.
Folders places(const Json& named);

/// Empty if there is none.
std::filesystem::path find_first(const Folders& folders, std::initializer_list<const char*> names);

/// The files of one folder that have a kernel's usual name.
std::vector<std::filesystem::path> usual_kernels(const std::filesystem::path& folder);

/// The kernel that was named, or else the first with a usual name. Throws if there is none.
std::filesystem::path find_kernel(const Context& context, const Json& named);

Error not_found(const char* name, const Folders& folders, const char* option);

/// Whether its suffix is that of CUDA, HIP or C++.
bool is_native(const std::filesystem::path& file);

/// Whether Python or C++ source seems to define a function or class of this name.
bool defines(std::string_view source, std::string_view name);

/// The same for a file. One that cannot be read defines nothing.
bool file_defines(const Context& context, const std::filesystem::path& file, std::string_view name);

}  // namespace wafer::problem
