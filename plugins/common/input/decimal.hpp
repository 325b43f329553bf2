// Numbers from text, exactly. A double resolves only 0.25 µs of a time since 1970.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wafer::input {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The decimal `text` times 10^`power`, rounded half away from zero. It may have a sign, a fraction and an exponent.
/// There is no value if it is no such number, or does not fit.
std::optional<std::int64_t> any_decimal(std::string_view text, int power);

/// The same, and quicker for digits with perhaps a point, as nearly every time is written.
[[gnu::always_inline]] inline std::optional<std::int64_t> scaled_decimal(std::string_view text, int power) {
  std::uint64_t value = 0;
  const char* at = text.data();
  const char* const end = at + text.size();
  for (; at != end && is_digit(*at); ++at) value = 10 * value + static_cast<unsigned>(*at - '0');
  // Nineteen digits cannot overflow 64 unsigned bits.
  const bool is_short = at != text.data() && power >= 0 && at - text.data() + power <= 19;
  int missing = power;
  if (at != end && *at == '.') {
    for (++at; at != end && missing > 0 && is_digit(*at); ++at, --missing)
      value = 10 * value + static_cast<unsigned>(*at - '0');
  }
  for (; missing > 0; --missing) value *= 10;
  if (is_short && at == end && value <= INT64_MAX) return static_cast<std::int64_t>(value);
  if (const auto other = any_decimal(text, power)) return *other;
  return std::nullopt;
}

/// A number with neither fraction nor exponent that fits.
[[gnu::always_inline]] inline std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, failed] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failed == std::errc() && end == text.data() + text.size()) return value;
  return std::nullopt;
}

/// Any number, "inf" and "nan" included.
std::optional<double> real_number(std::string_view text);

/// The first run of digits, as in "stream 7" or "Agent 4".
std::optional<std::int64_t> number_within(std::string_view text);

}  // namespace wafer::input
