#include "settings/edit.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include <fmt/format.h>
#include <wafer/error.hpp>

#include "documents/json_text.hpp"
#include "documents/yaml.hpp"

namespace wafer::core {
namespace {

constexpr int kSettingsVersion = 1;

using Values = std::map<std::string, Json>;

void flatten(const Object& tree, const std::string& prefix, const std::string& source, Values& values) {
  for (const auto& [name, value] : tree) {
    const std::string key = prefix + std::string(name);
    if (value.is_object()) {
      flatten(value.get_object(), key + ".", source, values);
    } else if (!value.is_null() && !values.emplace(key, value).second) {
      throw input_error(fmt::format("{}: '{}' is set twice", source, key));
    }
  }
}

// JSON is YAML too, but a word reads better without quotes.
std::string to_yaml(const Json& value) {
  const auto is_safe = [](unsigned char c) { return std::isalnum(c) || c == '/' || c == '.' || c == '_' || c == '-'; };
  std::string bare = plain(value);
  const bool word = value.is_string() && !bare.empty() && !bare.starts_with('-') && !bare.starts_with("...") &&
                    std::ranges::all_of(bare, is_safe) && parse_scalar(bare) == value;
  return word ? bare : compact_json(value);
}

// The ways to rewrite the line of a key: keeping whatever may be a comment, the longest first, or nothing.
std::vector<std::string> rewrites(const std::string& text, Position where, const Json& value) {
  std::size_t start = 0;
  for (int line = 0; line < where.line; ++line) start = text.find('\n', start) + 1;
  const std::size_t end = text.find('\n', start);
  const std::size_t colon = text.find(':', start + static_cast<std::size_t>(where.column));
  if (colon >= end) return {};
  if (value.is_null()) return {text.substr(0, start) + text.substr(end + 1)};

  const std::string head = text.substr(0, colon) + ": " + to_yaml(value);
  std::vector<std::string> candidates;
  for (std::size_t hash = text.find(" #", colon); hash < end; hash = text.find(" #", hash + 1)) {
    const auto quotes = std::count(&text[colon], &text[hash], '"');
    if (quotes % 2 == 0) candidates.push_back(head + text.substr(text.find_last_not_of(' ', hash) + 1));
  }
  candidates.push_back(head + text.substr(end));
  return candidates;
}

bool holds(const std::string& text, const Values& wanted) {
  try {
    return parse_settings(text, "") == wanted;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Values parse_settings(const std::string& text, const std::string& source) {
  const Json document = parse_yaml(text, source);
  if (document.is_null()) return {};
  if (!document.is_object()) throw input_error(source + ": expected lines of the form 'key: value'");
  if (const Json& found = member(document, "version"); !found.is_null() && plain(found) != plain(kSettingsVersion)) {
    throw input_error(
        fmt::format("{} has version {}, and this wafer reads version {}", source, plain(found), kSettingsVersion),
        "Upgrade wafer.");
  }
  Values values;
  flatten(document.get_object(), "", source, values);
  values.erase("version");
  return values;
}

std::string edit_settings(const std::string& text, const std::string& source, const std::string& key,
                          const Json& value) {
  Values wanted = parse_settings(text, source);
  if (value.is_null() && wanted.erase(key) == 0) return text;
  if (!value.is_null()) wanted[key] = value;

  std::string ended = text.empty() || text.ends_with('\n') ? text : text + "\n";
  std::map<std::string, Position> places;
  if (parse_yaml(ended, source, &places).is_null()) ended += fmt::format("version: {}\n", kSettingsVersion);

  const auto place = places.find(key);
  const auto candidates = place == places.end()
                              ? std::vector{fmt::format("{}{}: {}\n", ended, to_yaml(Json(key)), to_yaml(value))}
                              : rewrites(ended, place->second, value);
  for (const std::string& candidate : candidates) {
    if (holds(candidate, wanted)) return candidate;
  }
  throw input_error(fmt::format("cannot change '{}' in {} without disturbing the rest", key, source),
                    "Edit the file by hand.");
}

}  // namespace wafer::core
