#pragma once

#include <filesystem>

#include <wafer/context.hpp>

namespace wafer::chrome_json {

/// Sends the events of a file, and returns the result of the method `read`.
Json read_document(const Context& context, const std::filesystem::path& path);

}  // namespace wafer::chrome_json
