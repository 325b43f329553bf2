#include "render/cell.hpp"

#include <algorithm>

#include <wafer/error.hpp>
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

const Json& cell_in(const Json& table, const Array& row, std::size_t column) {
  if (column < row.size()) return row[column];
  throw environment_error(
      "the report has a row with no cell for the column '" + plain(items(table, "columns").at(column)) + "'",
      "That is a fault in the command's plugin. --json shows the result without its report.");
}

bool is_numeric_column(const Json& table, std::size_t column) {
  return std::ranges::any_of(items(table, "rows"), [&](const Json& row) {
    return bare_value(cell_in(table, row.as_array(), column)).is_number();
  });
}

}  // namespace wafer::core
