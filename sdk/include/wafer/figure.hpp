#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <string>

namespace wafer {

/// Three significant digits, without an exponent for figures of ordinary size.
inline std::string rounded(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  const bool is_ordinary = size >= 1e-3 && size < 1e9;
  const int decimals = is_ordinary ? std::max(2 - static_cast<int>(std::floor(std::log10(size / 0.9995))), 0) : 2;
  const auto format = is_ordinary ? std::chars_format::fixed : std::chars_format::scientific;
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof digits, value, format, decimals).ptr};
}

/// A figure in the first of some units, each a thousand of the one before, that leaves it below 1000.
inline std::string scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const bool is_whole = unit == units.begin() && value == std::trunc(value);
  return (is_whole ? std::to_string(std::llround(value)) : rounded(value)) + " " + *unit;
}

/// These give a figure for a sentence, as a report's tables show it.
inline std::string time_text(double ns) { return scaled(ns, {"ns", "µs", "ms", "s"}); }
inline std::string size_text(double bytes) { return scaled(bytes, {"B", "kB", "MB", "GB", "TB"}); }

}  // namespace wafer
