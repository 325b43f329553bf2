// JSON as profilers write it, which no library accepts: bare inf and nan, trailing commas, and strings that hold
// control characters, invalid UTF-8, Windows paths or quotes with no backslash. Valid JSON means what it always does.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <wafer/json.hpp>

namespace wafer::loose_json {

inline constexpr int kMaxDepth = 128;

/// Thrown where the text ends inside a value.
struct Incomplete {};
/// Thrown where not even a loose reading is possible.
struct Malformed {
  std::uint64_t offset;
};
/// Thrown at input beyond a stated limit.
struct BeyondLimit {
  std::uint64_t offset;
  std::string what;
};

/// How many strings had each flaw, and where the first was.
struct Repairs {
  enum Flaw { control_character, bad_escape, invalid_utf8, stray_quote };
  struct Tally {
    std::uint64_t count = 0;
    std::uint64_t first = 0;
  };
  std::array<Tally, 4> tallies;

  void add(const Repairs& later);
};

inline bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// Walks a text from the front. A token is a value as it was written, with its quotes or brackets.
class Cursor {
 public:
  /// Offsets count from `base`, which is where `text` starts in its file.
  explicit Cursor(std::string_view text, std::uint64_t base = 0, bool in_object = false)
      : text_(text), base_(base), in_object_(in_object) {}

  /// Skips spaces, and returns whether anything follows.
  bool has_more() {
    while (position_ < text_.size() && is_space(text_[position_])) ++position_;
    return position_ < text_.size();
  }

  char peek() { return has_more() ? text_[position_] : throw Incomplete{}; }

  bool take(char wanted) {
    const bool found = peek() == wanted;
    position_ += found;
    return found;
  }

  void expect(char wanted) {
    if (!take(wanted)) throw Malformed{offset()};
  }

  /// Reads a member's name and its colon, and gives the name's token.
  std::string_view key();
  std::string_view token();
  Json value();

  /// Calls `visit` with the token of each member's name. It must read the value.
  template <typename Visit>
  void members(Visit visit) {
    within('{', '}', [&] { return visit(key()), true; });
  }

  /// Calls `visit` before each element, which it must read.
  template <typename Visit>
  void elements(Visit visit) {
    within('[', ']', [&] { return visit(), true; });
  }

  /// Calls `visit` before each member or element until it returns false, which leaves the cursor where it stands.
  template <typename Visit>
  void items_while(Visit visit) {
    peek() == '{' ? within('{', '}', visit) : within('[', ']', visit);
  }

  std::string_view rest() const { return text_.substr(position_); }
  void advance(std::size_t count) { position_ += count; }
  std::uint64_t offset() const { return base_ + position_; }
  const Repairs& repairs() const { return repairs_; }

 private:
  template <typename Visit>
  void within(char open, char close, Visit visit) {
    expect(open);
    if (++depth_ > kMaxDepth) refuse_depth();
    const bool outer = std::exchange(in_object_, open == '{');
    while (!take(close)) {
      if (!visit()) break;
      if (peek() != close) expect(',');
    }
    in_object_ = outer;
    --depth_;
  }

  [[noreturn]] void refuse_depth() const;
  std::string_view string_token(bool is_key);
  bool ends_value(std::size_t quote) const;

  std::string_view text_;
  std::uint64_t base_;
  std::size_t position_ = 0;
  int depth_ = 0;
  bool in_object_;
  Repairs repairs_;
};

/// Whether some backslash starts no escape of JSON's.
bool has_bad_escape(std::string_view text);

/// A string's token without its quotes, or any other token as it is. Escapes stay.
inline std::string_view unquoted(std::string_view token) {
  return token.size() >= 2 && token.front() == '"' ? token.substr(1, token.size() - 2) : token;
}

/// The same with escapes undone, in `room` if need be. One bad escape shows that the writer escaped nothing, so
/// the \t of C:\code\train.py is no tab.
std::string_view decoded(std::string_view token, std::string& room);

/// The value of a token that is neither an object nor an array. An unknown word is a string.
Json scalar(std::string_view token);

}  // namespace wafer::loose_json
