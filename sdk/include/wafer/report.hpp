#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <wafer/json.hpp>

namespace wafer {

enum class Tone { neutral, good, warning, bad };

inline const char* name_of(Tone tone) {
  constexpr const char* names[] = {"neutral", "good", "warning", "bad"};
  return names[static_cast<int>(tone)];
}

/// A figure with its unit: "ns" and "bytes" are scaled for reading, "x" is a ratio, others are appended.
/// A null value is shown as "not collected".
inline Json quantity(const Json& value, const std::string& unit) { return Object{{"value", value}, {"unit", unit}}; }

/// A text that formats with colour may tint.
inline Json tinted(const std::string& value, Tone tone) { return Object{{"value", value}, {"tone", name_of(tone)}}; }

/// A long text with a shorter form for people. Formats for programs keep it whole.
inline Json abridged(std::string_view whole, std::string_view brief) {
  return Object{{"value", whole}, {"brief", brief}};
}

/// What a person reads: a list of blocks that say nothing of the format they will be shown in.
/// A cell or field value is a JSON scalar, a quantity(), or a tinted() or abridged() text. Empty blocks are left out.
class Report {
 public:
  struct Field {
    std::string label;
    Json value;
  };
  struct Finding {
    Tone tone;
    std::string text;
    std::string advice;
  };
  using Row = std::vector<Json>;

  /// The answer in one line, led by a word such as "PASS".
  Report& headline(Tone tone, const std::string& word, const std::string& rest) {
    return add({{"type", "headline"}, {"tone", name_of(tone)}, {"word", word}, {"text", rest}});
  }

  Report& paragraph(const std::string& content) { return add({{"type", "paragraph"}, {"text", content}}); }

  /// Labelled values. Those whose value is null are left out.
  Report& fields(const std::vector<Field>& list, const std::string& title = {}) {
    Array shown;
    for (const Field& field : list) {
      if (!field.value.is_null()) shown.push_back(Object{{"label", field.label}, {"value", field.value}});
    }
    return shown.empty() ? *this : add({{"type", "fields"}, {"title", title}, {"items", std::move(shown)}});
  }

  Report& table(const std::vector<std::string>& columns, const std::vector<Row>& rows, const std::string& title = {}) {
    if (rows.empty()) return *this;
    Array cells;
    for (const Row& row : rows) cells.push_back(Array(row.begin(), row.end()));
    return grid(columns, std::move(cells), title);
  }

  /// A table that is itself the answer, so its header is shown even with no rows. Each row is an array.
  Report& grid(const std::vector<std::string>& columns, Array rows, const std::string& title = {}) {
    Object block{{"type", "table"}, {"title", title}, {"columns", Array(columns.begin(), columns.end())}};
    block["rows"] = std::move(rows);
    return add(std::move(block));
  }

  /// Things to look at, each with what to do about it.
  Report& findings(const std::vector<Finding>& list, const std::string& title = {}) {
    Array shown;
    for (const Finding& finding : list) {
      shown.push_back(Object{{"tone", name_of(finding.tone)}, {"text", finding.text}, {"advice", finding.advice}});
    }
    return shown.empty() ? *this : add({{"type", "findings"}, {"title", title}, {"items", std::move(shown)}});
  }

  /// Text whose line breaks and spacing matter.
  Report& code(const std::string& content, const std::string& title = {}) {
    return content.empty() ? *this : add({{"type", "code"}, {"title", title}, {"text", content}});
  }

  /// The blocks of another command's report.
  Report& append(const Array& blocks) {
    blocks_.insert(blocks_.end(), blocks.begin(), blocks.end());
    return *this;
  }

  const Array& blocks() const { return blocks_; }

 private:
  Report& add(Object block) {
    blocks_.push_back(std::move(block));
    return *this;
  }

  Array blocks_;
};

/// What a command returns.
struct Result {
  /// What `--json` prints. The strings in its "warnings" array are shown in every format.
  Object data;
  Report report;
  /// A bad verdict, which gives exit status 1. A command that could not do its job throws instead.
  bool failed = false;
  /// Replaces the exit status, for a command that stands for another program.
  std::optional<int> exit_status;
};

inline Object to_json(const Result& result) {
  Object answer{{"data", result.data}, {"report", result.report.blocks()}, {"failed", result.failed}};
  if (result.exit_status) answer["exit_status"] = *result.exit_status;
  return answer;
}

}  // namespace wafer
