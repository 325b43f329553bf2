#pragma once

#include <string>

#include <wafer/json.hpp>

namespace wafer::roster {

/// The top level of a TOML document as JSON, without its tables. `source` is how an error names it.
Json parse_toml(const std::string& content, const std::string& source);

}  // namespace wafer::roster
