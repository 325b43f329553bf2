#include "decimal.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string>

namespace wafer::input {
namespace {

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

bool take_sign(std::string_view& text) { return !take(text, '+') && take(text, '-'); }

}  // namespace

std::optional<std::int64_t> any_decimal(std::string_view text, int power) {
  const bool negative = take_sign(text);
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take(text, '.') ? take_digits(text) : std::string_view();
  if (whole.empty() && fraction.empty()) return std::nullopt;

  std::int64_t shift = power;
  if (take(text, 'e') || take(text, 'E')) {
    const bool down = take_sign(text);
    const std::string_view digits = take_digits(text);
    if (digits.empty()) return std::nullopt;
    std::int64_t exponent = 0;
    for (const char c : digits) exponent = std::min<std::int64_t>(exponent * 10 + c - '0', 1'000'000'000);
    shift += down ? -exponent : exponent;
  }
  if (!text.empty()) return std::nullopt;

  const std::int64_t written = std::ssize(whole) + std::ssize(fraction);
  const auto digit = [&](std::int64_t i) {
    const auto at = static_cast<std::size_t>(i);
    return i >= written ? 0 : (at < whole.size() ? whole[at] : fraction[at - whole.size()]) - '0';
  };
  const std::int64_t kept = std::ssize(whole) + shift;
  std::int64_t value = 0;
  for (std::int64_t i = 0; i < kept && (i < written || value != 0); ++i) {
    if (__builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit(i), &value))
      return std::nullopt;
  }
  if (kept >= 0 && digit(kept) >= 5 && __builtin_add_overflow(value, 1, &value)) return std::nullopt;
  return negative ? -value : value;
}

std::optional<double> real_number(std::string_view text) {
  take(text, '+');
  double value = 0;
  const auto [end, failed] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failed == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  return failed == std::errc() ? value : std::strtod(std::string(text).c_str(), nullptr);
}

std::optional<std::int64_t> number_within(std::string_view text) {
  text = {std::ranges::find_if(text, is_digit), text.end()};
  return whole_number(take_digits(text));
}

}  // namespace wafer::input
