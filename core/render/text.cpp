#include <algorithm>
#include <numeric>
#include <vector>

#include <boost/algorithm/string/replace.hpp>

#include "documents/unicode.hpp"
#include "render/cell.hpp"
#include "render/page.hpp"
#include "render/render.hpp"

namespace wafer::core {
namespace {

// Less room than this is not worth wrapping into.
constexpr std::size_t kNarrowest = 24;
constexpr std::size_t kWidestPadded = 100;

std::string spaces(std::size_t count) { return std::string(count, ' '); }

std::string one_line(const std::string& content) { return boost::replace_all_copy(printable(content), "\n", " "); }

// Prose that starts at column `indent`, with each further line indented as far.
std::string hang(const std::string& content, std::size_t indent, std::size_t width) {
  const std::string safe = printable(content);
  const bool wraps = width >= indent + kNarrowest;
  std::string out;
  std::size_t column = indent;
  for (std::size_t start = 0; start <= safe.size();) {
    const std::size_t end = std::min(safe.find_first_of(" \n", start), safe.size());
    const std::string_view word = std::string_view(safe).substr(start, end - start);
    if (start > 0) {
      const bool breaks = safe[start - 1] == '\n' || (wraps && column + 1 + display_width(word) > width);
      out += breaks ? "\n" + spaces(indent) : " ";
      column = breaks ? indent : column + 1;
    }
    out += word;
    column += display_width(word);
    start = end + 1;
  }
  return out;
}

std::string draw_headline(const Json& block, const TextStyle& style) {
  const std::string word = one_line(text(block, "word"));
  return style.paint(style.paint(word, text(block, "tone")), "bold") + "  " +
         hang(text(block, "text"), display_width(word) + 2, style.width) + "\n";
}

std::string draw_fields(const Json& block, const TextStyle& style, std::size_t indent) {
  std::size_t widest = 0;
  for (const Json& item : items(block, "items"))
    widest = std::max(widest, display_width(one_line(text(item, "label"))));
  std::string out;
  for (const Json& item : items(block, "items")) {
    const std::string label = one_line(text(item, "label"));
    const Json& value = member(item, "value");
    // A command must stay whole to be copied.
    const std::size_t width = cell_text(value).starts_with("wafer ") ? 0 : style.width;
    out += spaces(indent) + style.paint(label, "dim") + spaces(widest - display_width(label) + 2) +
           style.paint(hang(cell_text(value), indent + widest + 2, width), text(value, "tone")) + "\n";
  }
  return out;
}

// On a terminal, a very wide column before the last is cut, or each row would wrap several times.
void fit_columns(std::vector<std::size_t>& widths, std::size_t room) {
  constexpr std::size_t kNeverCut = 60;
  for (std::size_t i = 0; room > 0 && i + 1 < widths.size(); ++i) {
    const std::size_t others = std::accumulate(widths.begin(), widths.end(), 2 * widths.size()) - widths[i];
    widths[i] = std::min(widths[i], std::max(kNeverCut, room - std::min(room, others)));
  }
}

std::string cut_to(const std::string& content, std::size_t width) {
  if (display_width(content) <= width) return content;
  std::string kept;
  for (std::string_view rest = content; display_width(kept) + 4 < width;) append_character(kept, take_character(rest));
  return kept + "...";
}

std::string draw_table(const Json& block, const TextStyle& style, std::size_t indent) {
  const Array& columns = items(block, "columns");
  std::vector<const Array*> rows{&columns};
  for (const Json& row : items(block, "rows")) rows.push_back(&row.as_array());

  // Where nothing is cut, one very long cell must not push the rest of every row out of sight.
  const std::size_t widest = style.width == 0 ? kWidestPadded : SIZE_MAX;
  std::vector<std::size_t> widths(columns.size());
  std::vector<bool> numeric;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (const Array* row : rows)
      widths[i] = std::clamp(display_width(one_line(cell_text(cell_in(block, *row, i)))), widths[i], widest);
    numeric.push_back(is_numeric_column(block, i));
  }

  fit_columns(widths, style.width);

  std::string out;
  for (const Array* row : rows) {
    std::string line = spaces(indent);
    std::size_t column = indent;
    for (std::size_t i = 0; i < columns.size(); column += widths[i++] + 2) {
      std::string content = one_line(cell_text(row->at(i)));
      if (style.width > 0) content = cut_to(content, widths[i]);
      const std::string padding = spaces(widths[i] - std::min(widths[i], display_width(content)));
      if (i + 1 == columns.size() && !numeric[i]) content = hang(content, column, style.width);
      content = style.paint(content, row == &columns ? "dim" : text(row->at(i), "tone"));
      line += (numeric[i] ? padding + content : content + padding) + "  ";
    }
    out += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return out;
}

std::string draw_findings(const Json& block, const TextStyle& style, std::size_t indent) {
  std::string out;
  for (const Json& item : items(block, "items")) {
    out += spaces(indent) + style.paint("* ", text(item, "tone")) + hang(text(item, "text"), indent + 2, style.width) +
           "\n";
    if (const std::string advice = text(item, "advice"); !advice.empty()) {
      out += spaces(indent + 2) + hang(advice, indent + 2, style.width) + "\n";
    }
  }
  return out;
}

std::string draw_code(const Json& block, std::size_t indent) {
  std::string content = text(block, "text");
  content.erase(content.find_last_not_of('\n') + 1);
  return spaces(indent) + hang(content, indent, 0) + "\n";
}

std::string draw_block(const Json& block, const TextStyle& style) {
  const std::string type = text(block, "type");
  const std::string title = one_line(text(block, "title"));
  const std::string heading = title.empty() ? "" : style.paint(title, "bold") + "\n";
  const std::size_t indent = title.empty() ? 0 : 2;
  if (type == "headline") return draw_headline(block, style);
  if (type == "fields") return heading + draw_fields(block, style, indent);
  if (type == "table") return heading + draw_table(block, style, indent);
  if (type == "findings") return heading + draw_findings(block, style, indent);
  if (type == "code") return heading + draw_code(block, indent);
  return hang(text(block, "text"), 0, style.width) + "\n";
}

}  // namespace

std::string TextStyle::paint(const std::string& content, std::string_view tone) const {
  const std::string code = tone == "good"      ? "32"
                           : tone == "warning" ? "33"
                           : tone == "bad"     ? "31"
                           : tone == "bold"    ? "1"
                           : tone == "dim"     ? "2"
                                               : "";
  return colour && !code.empty() && !content.empty() ? "\033[" + code + "m" + content + "\033[0m" : content;
}

std::string render_text(const Array& blocks, const TextStyle& style) {
  std::string out;
  bool after_headline = false;
  for (const Json& block : blocks) {
    if (is_picture(block)) continue;
    const bool headline = text(block, "type") == "headline";
    if (!out.empty() && !(headline && after_headline)) out += "\n";
    out += draw_block(block, style);
    after_headline = headline;
  }
  return out;
}

}  // namespace wafer::core
