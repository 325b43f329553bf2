#pragma once

#include <filesystem>

#include <wafer/context.hpp>

namespace wafer::nsys {

/// Sends the events of an export, and returns the result of the method `read`.
Json read_export(const Context& context, const std::filesystem::path& path);

}  // namespace wafer::nsys
