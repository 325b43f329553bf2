#pragma once

#include <string>

#include <wafer/json.hpp>

namespace wafer::core {

/// The value of a cell or field, without its unit or tone.
const Json& bare_value(const Json& cell);

/// A cell for reading, such as "12.3 µs".
std::string cell_text(const Json& cell);

/// Throws with the column's name if the row is too short.
const Json& cell_in(const Json& table, const Array& row, std::size_t column);

/// Whether a column of a table holds figures, which line up on the right.
bool is_numeric_column(const Json& table, std::size_t column);

}  // namespace wafer::core
