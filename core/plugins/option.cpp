#include "plugins/option.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include <fmt/ranges.h>
#include <wafer/error.hpp>
#include <wafer/strings.hpp>

#include "documents/yaml.hpp"
#include "folders.hpp"
#include "plugins/unit.hpp"
#include "suggest.hpp"

namespace wafer::core {
namespace {

bool same_word(const std::string& a, const std::string& b) { return ::strcasecmp(a.c_str(), b.c_str()) == 0; }

Error wrong_value(const std::string& label, const std::string& expected, const Json& value, std::string hint = {}) {
  return usage_error(fmt::format("{} takes {}, but got '{}'", label, expected, plain(value)), std::move(hint));
}

Json check_flag(const Json& value, const std::string& label) {
  const auto is = [&](const char* word) { return same_word(plain(value), word); };
  if (is("true") || is("yes") || is("on") || is("1")) return true;
  if (is("false") || is("no") || is("off") || is("0")) return false;
  throw wrong_value(label, "true or false", value);
}

Json check_number(const Option& option, const Json& value, const std::string& label) {
  const bool whole = option.type == Type::integer;
  const std::string noun = whole ? "a whole number" : "a number";
  Json parsed = value.is_string() ? parse_scalar(as_text(value)) : value;
  if (!parsed.is_number()) {
    if (!option.unit) throw wrong_value(label, noun, value);
    const auto figure = option.unit->read(plain(value));
    if (!figure) {
      throw wrong_value(
          label, noun, value,
          fmt::format("It counts {}, or has its unit, as in {}.", option.unit->name, option.unit->example));
    }
    parsed = *figure;
  }

  const double real = parsed.to_number<double>();
  if (option.minimum && real < *option.minimum) {
    throw wrong_value(label, fmt::format("{} of at least {}", noun, *option.minimum), value);
  }
  if (option.above && real <= *option.above) {
    throw wrong_value(label, fmt::format("{} above {}", noun, *option.above), value);
  }
  if (!whole || parsed.is_int64()) return parsed;
  if (real != std::trunc(real) || std::abs(real) > 0x1p53) throw wrong_value(label, noun, value);
  return static_cast<std::int64_t>(real);
}

Json check_one(const Option& option, const Json& value, const std::string& label) {
  if (value.is_structured() || value.is_null()) throw wrong_value(label, "a single value", value);
  if (option.type == Type::flag) return check_flag(value, label);
  if (option.type == Type::integer || option.type == Type::number) return check_number(option, value, label);

  const std::string typed = plain(value);
  if (option.type == Type::choice) {
    for (const std::string& choice : option.choices) {
      if (same_word(choice, typed)) return Json(choice);
    }
    throw wrong_value(label, fmt::format("one of {}", fmt::join(option.choices, ", ")), value,
                      did_you_mean(typed, option.choices));
  }
  if (option.type == Type::path && typed.empty()) throw wrong_value(label, "a path", value);
  // No shell expands the "~" of a settings file or of --option=~/file.
  if (option.type == Type::path && typed.starts_with("~/")) return Json(variable("HOME") + typed.substr(1));
  return Json(typed);
}

}  // namespace

Option parse_option(const Json& declaration) {
  static const std::map<std::string, Type> types{{"flag", Type::flag},     {"string", Type::string},
                                                 {"path", Type::path},     {"integer", Type::integer},
                                                 {"number", Type::number}, {"choice", Type::choice}};
  const auto type = types.find(text(declaration, "type"));
  if (type == types.end()) {
    throw input_error(fmt::format("'{}' has the unknown type '{}', which is none of {}", text(declaration, "name"),
                                  text(declaration, "type"), fmt::join(std::views::keys(types), ", ")));
  }
  Option option{.name = text(declaration, "name"),
                .type = type->second,
                .help = text(declaration, "help"),
                .choices = texts(declaration, "choices"),
                .minimum = number(declaration, "minimum"),
                .above = number(declaration, "above"),
                .unit = declaration.as_object().contains("unit") ? &find_unit(text(declaration, "unit")) : nullptr,
                .repeated = flag(declaration, "repeated"),
                .letter = text(declaration, "short"),
                .aliases = texts(declaration, "aliases"),
                .placeholder = text(declaration, "value"),
                .setting = text(declaration, "setting"),
                .positional = flag(declaration, "positional"),
                .required = flag(declaration, "required"),
                .secret = flag(declaration, "secret"),
                .variable = text(declaration, "variable"),
                .personal = flag(declaration, "personal")};
  if (option.name.empty() || option.name.find_first_of(", =") != std::string::npos || option.letter.size() > 1) {
    throw input_error(fmt::format("'{}' is not a valid name for an option", option.name));
  }
  if (option.placeholder.empty()) {
    for (const unsigned char c : option.name) option.placeholder += static_cast<char>(std::toupper(c));
  }
  if (const Json& fallback = member(declaration, "default"); !fallback.is_null()) {
    option.fallback = check_value(option, fallback, "the default of " + option.name);
  }
  return option;
}

Json check_value(const Option& option, const Json& value, const std::string& label) {
  if (!option.repeated) return check_one(option, value, label);
  Array list = value.is_array() ? value.get_array() : Array(1, value);
  for (Json& item : list) item = check_one(option, item, label);
  return list;
}

std::string label_of(const Option& option) { return option.positional ? option.placeholder : "--" + option.name; }

}  // namespace wafer::core
