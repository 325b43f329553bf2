#include "render/cell.hpp"

#include <algorithm>

#include <wafer/figure.hpp>

namespace wafer::core {

const Json& bare_value(const Json& cell) { return cell.is_object() ? member(cell, "value") : cell; }

std::string cell_text(const Json& cell) {
  const Json& value = bare_value(cell);
  const std::string unit = text(cell, "unit");
  if (value.is_null()) return unit.empty() ? "" : "not collected";
  if (const Json& brief = member(cell, "brief"); brief.is_string()) return as_text(brief);
  if (value.is_bool()) return value.get_bool() ? "yes" : "no";
  if (!value.is_number() || unit.empty()) return plain(value);

  const double figure = value.to_number<double>();
  if (unit == "ns") return time_text(figure);
  if (unit == "bytes") return size_text(figure);
  return (value.is_double() ? rounded(figure) : plain(value)) + (unit == "x" || unit == "%" ? "" : " ") + unit;
}

bool is_numeric_column(const Json& table, std::size_t column) {
  return std::ranges::any_of(items(table, "rows"),
                             [&](const Json& row) { return bare_value(row.at(column)).is_number(); });
}

}  // namespace wafer::core
