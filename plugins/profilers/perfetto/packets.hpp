#pragma once

#include <filesystem>

#include <wafer/context.hpp>

namespace wafer::perfetto {

/// Sends the events of a file, and returns the result of the method `read`.
Json read_packets(const Context& context, const std::filesystem::path& path);

}  // namespace wafer::perfetto
