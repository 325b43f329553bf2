// The text of a settings file: YAML with `version: 1`, whose keys may be nested, dotted or both.
#pragma once

#include <map>
#include <string>

#include <wafer/json.hpp>

namespace wafer::core {

/// The values in the text, by dotted key.
std::map<std::string, Json> parse_settings(const std::string& text, const std::string& source);

/// The text with `key` set, or removed if `value` is null. Comments, layout and all other keys stay.
/// Throws, and so changes nothing, if the key is written in a form that cannot be edited in place.
std::string edit_settings(const std::string& text, const std::string& source, const std::string& key,
                          const Json& value);

}  // namespace wafer::core
