#include "patterns.hpp"

#include <fnmatch.h>

#include <algorithm>

#include <fmt/format.h>

#include "tables.hpp"

namespace wafer::roofline {
namespace {

// It bounds the time of a pattern with several stars. What tells a kernel apart comes early in its name.
constexpr std::size_t kMaxMatchedBytes = 4096;

}  // namespace

const std::string* Patterns::Rule::match(std::string_view text) const {
  const std::string head(text.substr(0, kMaxMatchedBytes));
  const auto found = std::ranges::find_if(patterns, [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), head.c_str(), FNM_CASEFOLD) == 0;
  });
  return found == patterns.end() ? nullptr : &*found;
}

Patterns::Patterns(const Context& context, const std::string& list) {
  const std::vector<Layer> layers = read_layers(context, "kernels");
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
    for (const auto& entry : layer->document.as_object()) {
      if (!layers.front().document.as_object().contains(entry.key()))
        throw input_error(fmt::format("{}: there is no list '{}'", layer->file, std::string(entry.key())));
    }
    const Json& rules = member(layer->document, list);
    const auto is_rule = [](const Json& rule) {
      return member(rule, "name").is_string() && member(rule, "patterns").is_array();
    };
    if (!rules.is_null() && (!rules.is_array() || !std::ranges::all_of(rules.get_array(), is_rule))) {
      throw input_error(
          fmt::format("{}: '{}' must be a list of {{name: NAME, patterns: [PATTERN]}}", layer->file, list));
    }
    for (const Json& given : items(layer->document, list)) {
      Rule& rule = rules_.emplace_back(
          Rule{text(given, "name"), {}, &*layer != &layers.front(), member(given, "guess") == true});
      for (const Json& pattern : items(given, "patterns")) rule.patterns.push_back(plain(pattern));
    }
  }
}

const Patterns::Rule* Patterns::find(std::string_view text) const {
  const auto found = std::ranges::find_if(rules_, [&](const Rule& rule) { return rule.match(text) != nullptr; });
  return found == rules_.end() ? nullptr : &*found;
}

}  // namespace wafer::roofline
