#pragma once

#include <string>

#include <wafer/json.hpp>

namespace wafer::core {

/// Parses JSON as people write it: comments and trailing commas are allowed, a repeated key is not.
/// Errors name `source` with the line and column.
Json parse_lenient_json(const std::string& text, const std::string& source);

/// Indented JSON that any parser accepts: valid UTF-8, and null for a number that is not finite.
std::string pretty_json(const Json& value);

/// The same on one line.
std::string compact_json(const Json& value);

}  // namespace wafer::core
