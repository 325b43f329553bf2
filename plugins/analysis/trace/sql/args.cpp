#include "args.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cursor.hpp"
#include "decimal.hpp"
#include "module.hpp"

namespace wafer::trace {
namespace {

enum Field { kId, kSet, kFlatKey, kKey, kInt, kString, kReal, kType, kDisplay };

const std::vector<ColumnSpec> kColumns{{"id", "INTEGER"},
                                       {"arg_set_id", "INTEGER", Spread::sorted},
                                       {"flat_key", "TEXT", Spread::narrow},
                                       {"key", "TEXT", Spread::narrow},
                                       {"int_value", "INTEGER"},
                                       {"string_value", "TEXT"},
                                       {"real_value", "REAL"},
                                       {"value_type", "TEXT", Spread::narrow},
                                       {"display_value", "TEXT"}};

// About how many values a set of PyTorch's has.
constexpr Row kValuesPerSet = 8;

std::string without_indices(std::string_view key) {
  std::string flat;
  while (!key.empty()) {
    const std::size_t close = key.front() == '[' ? key.find_first_not_of("0123456789", 1) : 0;
    const bool is_index = close > 1 && close < key.size() && key[close] == ']';
    if (!is_index) flat += key.front();
    key.remove_prefix(is_index ? close + 1 : 1);
  }
  return flat;
}

/// The values of a range of sets, or only those with one key.
class ParsedArgs : public Table {
 public:
  ParsedArgs(ArgumentValues& values, Row first, Row last, std::optional<std::string_view> only,
             const std::function<bool()>& cancelled)
      : values_(values) {
    Row set = first;
    std::uint32_t position = 0;
    const Arguments::Visit take = [&](std::string_view key, std::string_view token) {
      ++position;
      if (!only || key == *only) entries_.push_back({set, position, values.intern(key), values.intern(token)});
      return true;
    };
    for (; set < last; ++set, position = 0) {
      if (set % 4096 == 4095 && cancelled()) throw interruption();
      values.arguments().walk(set, take);
    }
    if (entries_.size() >= kNoRow) throw input_error("the trace has too many arguments to list them all");
  }

  const std::vector<ColumnSpec>& columns() const override { return kColumns; }
  Row size() const override { return static_cast<Row>(entries_.size()); }
  std::int64_t identity(Row row) const override {
    return std::int64_t{entries_[row].set} << 26 | entries_[row].position;
  }

  Value get(int column, Row row) const override {
    const Entry& entry = entries_[row];
    if (column == kId) return identity(row);
    if (column == kSet) return std::int64_t{entry.set};
    if (column == kKey) return values_.text(entry.key);
    if (column == kFlatKey) return values_.keep(without_indices(values_.text(entry.key)));

    const std::string_view token = values_.text(entry.token);
    const Value value = values_.of_token(token);
    constexpr Field kHolder[] = {kType, kInt, kReal, kString};
    constexpr std::string_view kTypes[] = {"null", "int", "real", "string"};
    if (column == kType) return token == "true" || token == "false" ? "bool" : kTypes[value.index()];
    if (column == kDisplay) return value.index() == 0 || token.front() == '"' ? value : token;
    return column == kHolder[value.index()] ? value : Value();
  }

 private:
  struct Entry {
    Row set;
    std::uint32_t position, key, token;
  };

  ArgumentValues& values_;
  std::vector<Entry> entries_;
};

/// Parses no more than a query needs: one set, one key of every set, or everything.
class Args : public Table {
 public:
  Args(ArgumentValues& values, std::function<bool()> cancelled) : values_(values), cancelled_(std::move(cancelled)) {}

  const std::vector<ColumnSpec>& columns() const override { return kColumns; }
  Row size() const override { return 0; }
  Value get(int, Row) const override { return {}; }
  Row estimate() const override { return std::min(values_.arguments().size(), kNoRow / kValuesPerSet) * kValuesPerSet; }

  std::shared_ptr<const Table> part(std::span<const Constraint> constraints) const override {
    const Row sets = values_.arguments().size();
    std::optional<std::string_view> key;
    std::optional<std::int64_t> set;
    for (const auto& [column, test, value] : constraints) {
      if (test != Constraint::Test::equal) continue;
      if (std::holds_alternative<std::monostate>(value)) return nullptr;
      if (const auto* number = std::get_if<std::int64_t>(&value); number && column == kSet) set = *number;
      if (const auto* text = std::get_if<std::string_view>(&value); text && column == kKey) key = *text;
    }
    if (set) return *set < 0 || *set >= sets ? nullptr : parse(static_cast<Row>(*set), static_cast<Row>(*set + 1), key);
    if (key && !all_) {
      if (const auto known = by_key_.find(*key); known != by_key_.end()) return known->second;
      if (by_key_.size() < kMaxPasses) return by_key_.emplace(*key, parse(0, sets, key)).first->second;
    }
    return all_ ? all_ : all_ = parse(0, sets, std::nullopt);
  }

 private:
  // A join on the key would otherwise take a pass for each key there is.
  static constexpr std::size_t kMaxPasses = 4;

  std::shared_ptr<const Table> parse(Row first, Row last, std::optional<std::string_view> key) const {
    return std::make_shared<ParsedArgs>(values_, first, last, key, cancelled_);
  }

  ArgumentValues& values_;
  std::function<bool()> cancelled_;
  mutable std::map<std::string, std::shared_ptr<const Table>, std::less<>> by_key_;
  mutable std::shared_ptr<const Table> all_;
};

void extract_arg(sqlite3_context* context, int, sqlite3_value** given) try {
  auto& values = *static_cast<ArgumentValues*>(sqlite3_user_data(context));
  const Value set = to_value(given[0]);
  const Value key = to_value(given[1]);
  if (set.index() == 0 || key.index() == 0) return;
  if (!std::holds_alternative<std::int64_t>(set) || !std::holds_alternative<std::string_view>(key)) {
    throw input_error("extract_arg takes an arg_set_id and a key, as in extract_arg(arg_set_id, 'args.grid[0]')");
  }
  const std::int64_t number = std::get<std::int64_t>(set);
  if (number >= 0 && number < kNoRow)
    set_result(context, values.find(static_cast<Row>(number), std::get<std::string_view>(key)));
} catch (...) {
  sqlite3_result_error(context, current_error().what(), -1);
}

}  // namespace

Value ArgumentValues::of_token(std::string_view token) {
  if (token.empty() || token == "null") return {};
  if (token.front() == '"') return keep(loose_json::decoded(token, room_));
  if (token == "true" || token == "false") return std::int64_t{token == "true"};
  if (const auto whole = input::whole_number(token)) return *whole;
  if (const auto real = input::real_number(token)) return *real;
  return keep(token);
}

std::optional<std::string> ArgumentValues::column_for(const std::string& key) {
  const auto slot = static_cast<std::size_t>(std::ranges::find(keys_, key) - keys_.begin());
  if (slot == kSlots) return std::nullopt;
  if (slot == keys_.size()) keys_.push_back(key);
  return column_name(slot);
}

void publish_arguments(const sqlite::Database& database, ArgumentValues& values, std::function<bool()> cancelled) {
  publish(database, "args", std::make_shared<Args>(values, std::move(cancelled)));
  sqlite3_create_function(database.handle(), "extract_arg", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, &values, extract_arg,
                          nullptr, nullptr);
}

}  // namespace wafer::trace
