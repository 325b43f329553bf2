#pragma once

#include <filesystem>

#include <wafer/context.hpp>

namespace wafer::nsys {

inline constexpr const char* kRemedy = "Nsight Systems comes with the CUDA Toolkit.";

/// Whether a file that starts with `head` is a .nsys-rep or .qdrep, whose layout is not published.
inline bool is_report(std::string_view head) { return head.starts_with("NVIDIA Tegra Profiler Report"); }

/// The database that holds a report's events: the export beside it, or one that nsys makes on `target` and that is
/// cached. A null `target` is this machine.
std::filesystem::path export_of(const Context& context, const std::filesystem::path& report, const Json& target);

}  // namespace wafer::nsys
