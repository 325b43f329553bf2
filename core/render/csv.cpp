#include <boost/algorithm/string/replace.hpp>

#include "documents/unicode.hpp"
#include "render/cell.hpp"
#include "render/render.hpp"

namespace wafer::core {
namespace {

std::string draw_cell(const Json& cell) {
  const Json& value = bare_value(cell);
  if (value.is_null()) return "";
  std::string content = printable(plain(value));
  // A spreadsheet would run text that starts like a formula.
  const std::size_t first = content.find_first_not_of(" \n");
  if (value.is_string() && first != std::string::npos && content.find_first_of("=+-@") == first) content.insert(0, "'");
  if (content.find_first_of(",;\"\n") == std::string::npos) return content;
  return '"' + boost::replace_all_copy(content, "\"", "\"\"") + '"';
}

std::string csv_row(const Array& cells) {
  std::string out;
  for (const Json& cell : cells) out += (&cell == cells.begin() ? "" : ",") + draw_cell(cell);
  return out + "\n";
}

std::string csv_table(const Json& block) {
  Array header = items(block, "columns");
  for (std::size_t i = 0; i < header.size(); ++i) {
    for (const Json& row : items(block, "rows")) {
      if (const std::string unit = text(cell_in(block, row.as_array(), i), "unit"); !unit.empty()) {
        header[i] = as_text(header[i]) + " (" + unit + ")";
        break;
      }
    }
  }
  std::string out = csv_row(header);
  for (const Json& row : items(block, "rows")) out += csv_row(row.as_array());
  return out;
}

std::string draw_fields(const Array& blocks) {
  std::string out = "Field,Value,Unit\n";
  for (const Json& block : blocks) {
    if (!member(block, "text").is_null()) out += csv_row({member(block, "word"), member(block, "text"), nullptr});
    if (text(block, "type") != "fields") continue;
    for (const Json& item : items(block, "items")) {
      out += csv_row({member(item, "label"), member(item, "value"), member(member(item, "value"), "unit")});
    }
  }
  return out;
}

}  // namespace

std::string render_csv(const Array& blocks) {
  std::string out;
  for (const Json& block : blocks) {
    if (text(block, "type") == "table") out += (out.empty() ? "" : "\n") + csv_table(block);
  }
  return out.empty() ? draw_fields(blocks) : out;
}

}  // namespace wafer::core
