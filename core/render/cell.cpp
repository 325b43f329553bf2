#include "render/cell.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include <fmt/format.h>

namespace wafer::core {
namespace {

// Three significant digits, without an exponent for figures of ordinary size.
std::string rounded(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";
  if (size < 1e-3 || size >= 1e9) return fmt::format("{:.2e}", value);
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(size / 0.9995)));
  return fmt::format("{:.{}f}", value, std::max(decimals, 0));
}

std::string scaled(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const bool whole = unit == units.begin() && value == std::trunc(value);
  return fmt::format("{} {}", whole ? fmt::format("{:.0f}", value) : rounded(value), *unit);
}

}  // namespace

const Json& bare_value(const Json& cell) { return cell.is_object() ? member(cell, "value") : cell; }

std::string cell_text(const Json& cell) {
  const Json& value = bare_value(cell);
  const std::string unit = text(cell, "unit");
  if (value.is_null()) return unit.empty() ? "" : "not collected";
  if (const Json& brief = member(cell, "brief"); brief.is_string()) return as_text(brief);
  if (value.is_bool()) return value.get_bool() ? "yes" : "no";
  if (!value.is_number() || unit.empty()) return plain(value);

  const double figure = value.to_number<double>();
  if (unit == "ns") return scaled(figure, {"ns", "µs", "ms", "s"});
  if (unit == "bytes") return scaled(figure, {"B", "kB", "MB", "GB", "TB"});
  return (value.is_double() ? rounded(figure) : plain(value)) + (unit == "x" || unit == "%" ? "" : " ") + unit;
}

bool is_numeric_column(const Json& table, std::size_t column) {
  return std::ranges::any_of(items(table, "rows"),
                             [&](const Json& row) { return bare_value(row.at(column)).is_number(); });
}

}  // namespace wafer::core
