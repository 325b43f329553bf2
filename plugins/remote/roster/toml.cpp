#include "toml.hpp"

#include <sstream>

#include <fmt/format.h>
#include <wafer/error.hpp>

#define TOML_MAX_NESTED_VALUES 64
#include <toml++/toml.h>

namespace wafer::roster {

Json parse_toml(const std::string& content, const std::string& source) {
  // toml++ frees its tables by recursion, and a dotted key can nest them without limit.
  constexpr std::size_t kMaxBytes = 16 << 10;
  if (content.size() > kMaxBytes)
    throw input_error(source + " is larger than the limit of 16 KiB for a target's TOML file");
  try {
    Object values;
    for (const auto& [key, value] : toml::parse(content)) {
      if (value.is_table()) continue;
      std::ostringstream json;
      json << toml::json_formatter(value);
      values[key.str()] = parse_json(json.str());
    }
    return values;
  } catch (const toml::parse_error& error) {
    const toml::source_position where = error.source().begin;
    throw input_error(fmt::format("{}:{}:{}: {}", source, where.line, where.column, error.description()));
  }
}

}  // namespace wafer::roster
