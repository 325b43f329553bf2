#include "cursor.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "decimal.hpp"
#include "utf8.hpp"

namespace wafer::loose_json {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kEscaped = "\"\\/bfnrt";
constexpr std::string_view kMeant = "\"\\/\b\f\n\r\t";

bool is_ordinary(char c) { return static_cast<signed char>(c) >= ' ' && c != '"' && c != '\\'; }

bool is_in_word(char c) {
  return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '.' || c == '-' || c == '+';
}

// The value of the \uXXXX that `text` starts with.
std::optional<char32_t> code_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  return std::from_chars(&text[2], &text[5] + 1, unit, 16).ptr == &text[5] + 1 ? std::optional<char32_t>(unit)
                                                                               : std::nullopt;
}

bool starts_escape(std::string_view text) {
  return text.size() > 1 && (kEscaped.find(text[1]) != kNone || code_unit(text));
}

}  // namespace

void Repairs::add(const Repairs& later) {
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    if (tallies[i].count == 0) tallies[i].first = later.tallies[i].first;
    tallies[i].count += later.tallies[i].count;
  }
}

void Cursor::refuse_depth() const {
  throw BeyondLimit{offset(), "nesting deeper than " + std::to_string(kMaxDepth) + " levels"};
}

std::string_view Cursor::key() {
  if (peek() != '"') throw Malformed{offset()};
  const std::string_view name = string_token(true);
  expect(':');
  return name;
}

std::string_view Cursor::token() {
  const char first = peek();
  const std::size_t start = position_;
  if (first == '"') return string_token(false);
  if (first == '{') {
    members([&](std::string_view) { token(); });
  } else if (first == '[') {
    elements([&] { token(); });
  } else {
    while (position_ < text_.size() && is_in_word(text_[position_])) ++position_;
    if (position_ == text_.size()) throw Incomplete{};
    if (position_ == start) throw Malformed{offset()};
  }
  return text_.substr(start, position_ - start);
}

Json Cursor::value() {
  if (peek() == '[') {
    Array list;
    elements([&] { list.push_back(value()); });
    return list;
  }
  if (peek() != '{') return scalar(token());
  Object object;
  std::string room;
  members([&](std::string_view name) { object.insert_or_assign(decoded(name, room), value()); });
  return object;
}

// A quote ends a value if what follows could follow one.
bool Cursor::ends_value(std::size_t quote) const {
  Cursor ahead(text_.substr(quote + 1));
  if (ahead.take('}') || ahead.take(']')) return !ahead.has_more() || ahead.peek() != '"';
  if (!ahead.take(',')) return false;
  if (!in_object_ || ahead.peek() == '}') return true;
  if (ahead.peek() != '"') return false;
  ahead.string_token(true);
  return ahead.peek() == ':';
}

std::string_view Cursor::string_token(bool is_key) {
  const std::size_t start = position_;
  std::array<std::size_t, 4> flaws{kNone, kNone, kNone, kNone};
  const auto note = [&](Repairs::Flaw flaw, std::size_t at) { flaws[flaw] = std::min(flaws[flaw], at); };
  std::size_t escaped_quote = kNone;
  std::size_t at = start + 1;
  for (;; ++at) {
    while (at < text_.size() && is_ordinary(text_[at])) ++at;
    if (at >= text_.size()) throw Incomplete{};
    const std::string_view here = text_.substr(at);
    if (here[0] == '"') {
      if (is_key || ends_value(at)) break;
      // A path that ends in a backslash hides the real end.
      if (escaped_quote != kNone && ends_value(escaped_quote)) {
        at = escaped_quote;
        note(Repairs::bad_escape, at - 1);
        break;
      }
      note(Repairs::stray_quote, at);
    } else if (here[0] == '\\') {
      if (here.starts_with("\\\"")) escaped_quote = at + 1;
      starts_escape(here) ? void(++at) : note(Repairs::bad_escape, at);
    } else if (const std::size_t length = input::utf8_length(here); length != 1) {
      length == 0 ? note(Repairs::invalid_utf8, at) : void(at += length - 1);
    } else {
      // A guess about a quote holds only within its line.
      if (here[0] == '\n' && flaws[Repairs::stray_quote] != kNone) throw Malformed{base_ + flaws[Repairs::stray_quote]};
      note(Repairs::control_character, at);
    }
  }

  for (std::size_t i = 0; i < flaws.size(); ++i) {
    if (flaws[i] < at && repairs_.tallies[i].count++ == 0) repairs_.tallies[i].first = base_ + flaws[i];
  }
  position_ = at + 1;
  return text_.substr(start, position_ - start);
}

bool has_bad_escape(std::string_view text) {
  for (std::size_t at = text.find('\\'); at != kNone; at = text.find('\\', at + 2)) {
    if (!starts_escape(text.substr(at))) return true;
  }
  return false;
}

std::string_view decoded(std::string_view token, std::string& room) {
  std::string_view rest = unquoted(token);
  if (rest.find('\\') == kNone || has_bad_escape(rest)) return rest;
  room.clear();
  for (std::size_t at = 0; (at = rest.find('\\')) != kNone;) {
    room += rest.substr(0, at);
    rest.remove_prefix(at);
    if (const auto unit = code_unit(rest)) {
      const auto trail = *unit >> 10 == 0x36 ? code_unit(rest.substr(6)) : std::nullopt;
      const bool is_pair = trail && *trail >> 10 == 0x37;
      input::append_utf8(room, is_pair ? input::join_surrogates(*unit, *trail) : *unit);
      rest.remove_prefix(is_pair ? 12 : 6);
    } else {
      room += kMeant[kEscaped.find(rest[1])];
      rest.remove_prefix(2);
    }
  }
  return room += rest;
}

Json scalar(std::string_view token) {
  if (std::string room; token.starts_with('"')) return Json(decoded(token, room));
  if (const auto whole = input::whole_number(token)) return *whole;
  if (std::uint64_t big = 0; token.size() <= 20 && token.find_first_not_of("0123456789") == kNone &&
                             std::from_chars(token.data(), token.data() + token.size(), big).ec == std::errc()) {
    return big;
  }
  if (const auto real = input::real_number(token)) return *real;
  if (token == "true" || token == "false") return token == "true";
  return token == "null" ? Json() : Json(token);
}

}  // namespace wafer::loose_json
