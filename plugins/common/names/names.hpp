#pragma once

#include <string>
#include <string_view>

namespace wafer {

/// A kernel's name in at most `width` bytes. Its return type and parameters go first, then its namespaces, then its
/// end.
std::string shorten(std::string_view name, std::size_t width);

}  // namespace wafer
