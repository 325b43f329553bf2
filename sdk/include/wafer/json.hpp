#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json.hpp>

namespace wafer {

using Json = boost::json::value;
using Object = boost::json::object;
using Array = boost::json::array;

/// Parses JSON that a program wrote. File names need not be UTF-8, so strings need not be either.
inline Json parse_json(std::string_view text) {
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;
  options.max_depth = 128;  // twice the limit on a user's document, which may arrive inside a message
  return boost::json::parse({text.data(), text.size()}, {}, options);
}

/// The member `key`, or null where it is absent or `value` is no object.
inline const Json& member(const Json& value, std::string_view key) {
  static const Json null;
  const Json* found = value.is_object() ? value.get_object().if_contains({key.data(), key.size()}) : nullptr;
  return found ? *found : null;
}

/// The string that `value` holds. Throws if it holds something else.
inline std::string as_text(const Json& value) { return {value.as_string().data(), value.as_string().size()}; }

/// The string member `key`, or an empty string where it is absent.
inline std::string text(const Json& value, std::string_view key) {
  const Json& found = member(value, key);
  return found.is_null() ? std::string() : as_text(found);
}

/// The numeric member `key`, if present.
inline std::optional<double> number(const Json& value, std::string_view key) {
  const Json& found = member(value, key);
  return found.is_null() ? std::nullopt : std::optional(found.to_number<double>());
}

/// The member `key` if it is a whole number. One above the signed range wraps, as suits an id.
inline std::optional<std::int64_t> integer(const Json& value, std::string_view key) {
  const Json& found = member(value, key);
  if (found.is_uint64()) return static_cast<std::int64_t>(found.get_uint64());
  return found.is_int64() ? std::optional(found.get_int64()) : std::nullopt;
}

/// Whether the member `key` is true.
inline bool flag(const Json& value, std::string_view key) {
  const Json& found = member(value, key);
  return !found.is_null() && found.as_bool();
}

/// The array member `key`, or an empty array where it is absent.
inline const Array& items(const Json& value, std::string_view key) {
  static const Array none;
  const Json& found = member(value, key);
  return found.is_null() ? none : found.as_array();
}

/// The object member `key`, or an empty object where it is absent.
inline const Object& entries(const Json& value, std::string_view key) {
  static const Object none;
  const Json& found = member(value, key);
  return found.is_null() ? none : found.as_object();
}

/// The strings in the array member `key`.
inline std::vector<std::string> texts(const Json& value, std::string_view key) {
  std::vector<std::string> result;
  for (const Json& item : items(value, key)) result.push_back(as_text(item));
  return result;
}

/// A string as JSON, or null for an empty one.
inline Json text_or_null(const std::string& value) { return value.empty() ? Json() : Json(value); }

/// A value on one line, for people: a string bare, a number in its shortest form, anything else as JSON.
inline std::string plain(const Json& value) {
  if (value.is_string()) return as_text(value);
  if (!value.is_double()) return boost::json::serialize(value);
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value.get_double()).ptr};
}

}  // namespace wafer
