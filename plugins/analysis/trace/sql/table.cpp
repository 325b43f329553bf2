#include "table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "decimal.hpp"

namespace wafer::trace {
namespace {

// A scan of this many rows costs about as much as a look-up.
constexpr Row kFewRows = 16;

// SQLite may take the text '5' for the number 5, so this does too.
Value as_number(const Value& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  if (!text || text->empty() || text->front() > '9') return value;
  constexpr std::string_view kSpaces = " \t\n\r";
  std::string_view bare = text->substr(std::min(text->find_first_not_of(kSpaces), text->size()));
  bare = bare.substr(0, bare.find_last_not_of(kSpaces) + 1);
  if (const auto whole = input::whole_number(bare)) return *whole;
  if (const auto real = input::real_number(bare)) return *real;
  return value;
}

// Values that SQLite may call equal hash alike.
std::uint64_t mix(std::uint64_t hash, const Value& given) {
  const Value value = as_number(given);
  std::uint64_t bits = 0;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    bits = static_cast<std::uint64_t>(*whole);
  } else if (const auto* real = std::get_if<double>(&value)) {
    const bool is_whole = *real >= -0x1p63 && *real < 0x1p63 && *real == std::trunc(*real);
    bits =
        is_whole ? static_cast<std::uint64_t>(static_cast<std::int64_t>(*real)) : std::bit_cast<std::uint64_t>(*real);
  } else if (const auto* text = std::get_if<std::string_view>(&value)) {
    bits = std::hash<std::string_view>()(*text);
  }
  return hash * 0x9E3779B97F4A7C15 + bits;
}

bool is_null(const Value& value) { return std::holds_alternative<std::monostate>(value); }

bool may_be_equal(const Value& cell, const Value& wanted) {
  const auto* text = std::get_if<std::string_view>(&cell);
  const auto* other = std::get_if<std::string_view>(&wanted);
  return text && other ? *text == *other : !is_null(cell) && mix(0, cell) == mix(0, wanted);
}

Selection listed(std::vector<Row> rows) {
  return {0, static_cast<Row>(rows.size()), std::make_shared<const std::vector<Row>>(std::move(rows))};
}

}  // namespace

Selection Table::select(std::span<const Constraint> constraints) const {
  Selection range{0, size()};
  std::vector<const Constraint*> equal;
  for (const Constraint& constraint : constraints) {
    const Spread spread = columns()[static_cast<std::size_t>(constraint.column)].spread;
    if (is_null(constraint.value)) return {};
    if (spread == Spread::sorted || spread == Spread::unique) {
      narrow(constraint, range);
    } else if (spread != Spread::parameter && constraint.test == Constraint::Test::equal) {
      equal.push_back(&constraint);
    }
  }
  return equal.empty() || range.last - range.first <= kFewRows ? range : look_up(equal, range);
}

void Table::narrow(const Constraint& constraint, Selection& range) const {
  const Value bound = as_number(constraint.value);
  if (std::holds_alternative<std::string_view>(bound)) return;
  const auto* whole = std::get_if<std::int64_t>(&bound);
  // A long double holds every int64 and every double.
  const long double limit = whole ? static_cast<long double>(*whole) : std::get<double>(bound);
  const auto cell = [&](Row row) { return std::get<std::int64_t>(get(constraint.column, row)); };

  const bool is_id = columns()[static_cast<std::size_t>(constraint.column)].spread == Spread::unique;
  if (is_id && whole && constraint.test == Constraint::Test::equal && *whole >= range.first && *whole < range.last &&
      cell(static_cast<Row>(*whole)) == *whole) {
    range = {static_cast<Row>(*whole), static_cast<Row>(*whole + 1)};
    return;
  }
  const auto first_that_is_not = [&](auto test) {
    Row low = range.first;
    for (Row high = range.last; low < high;) {
      const Row middle = low + (high - low) / 2;
      test(static_cast<long double>(cell(middle))) ? low = middle + 1 : high = middle;
    }
    return low;
  };
  if (constraint.test != Constraint::Test::at_most)
    range.first = first_that_is_not([&](long double x) { return x < limit; });
  if (constraint.test != Constraint::Test::at_least)
    range.last = first_that_is_not([&](long double x) { return x <= limit; });
}

Selection Table::look_up(std::span<const Constraint* const> equal, const Selection& range) const {
  std::vector<int> key;
  std::uint64_t hash = 0;
  for (const Constraint* constraint : equal) {
    key.push_back(constraint->column);
    hash = mix(hash, constraint->value);
  }
  Index& index = indexes_[key];
  if (!index.rows && index.uses++ == 0) {
    std::vector<Row> rows;
    for (Row row = range.first; row < range.last; ++row) {
      const auto is_met = [&](const Constraint* test) { return may_be_equal(get(test->column, row), test->value); };
      if (std::ranges::all_of(equal, is_met)) rows.push_back(row);
    }
    return listed(std::move(rows));
  }
  if (!index.rows) build(index, key);

  const auto same = std::ranges::equal_range(index.hashes, hash);
  const auto rows = index.rows->begin();
  const auto position = [&](Row row) {
    const auto found =
        std::lower_bound(rows + (same.begin() - index.hashes.begin()), rows + (same.end() - index.hashes.begin()), row);
    return static_cast<Row>(found - rows);
  };
  return {position(range.first), position(range.last), index.rows};
}

void Table::build(Index& index, const std::vector<int>& key) const {
  std::vector<std::pair<std::uint64_t, Row>> entries;
  for (Row row = 0, count = size(); row < count; ++row) {
    std::uint64_t hash = 0;
    const auto take = [&](int column) {
      const Value value = get(column, row);
      hash = mix(hash, value);
      return !is_null(value);
    };
    if (std::ranges::all_of(key, take)) entries.emplace_back(hash, row);
  }
  boost::sort::pdqsort(entries.begin(), entries.end());
  std::vector<Row> rows;
  rows.reserve(entries.size());
  index.hashes.reserve(entries.size());
  for (const auto& [hash, row] : entries) {
    index.hashes.push_back(hash);
    rows.push_back(row);
  }
  index.rows = listed(std::move(rows)).list;
}

// Texts are interned, so rows are grouped by address and only the distinct texts are compared.
Selection Table::sorted_by(int column, bool descends, const Selection& rows) const {
  std::unordered_map<const char*, std::size_t> group_at;
  std::vector<std::pair<Value, std::vector<Row>>> groups;
  for (Row position = rows.first; position < rows.last; ++position) {
    const Value value = get(column, rows.at(position));
    const auto [entry, is_new] =
        group_at.try_emplace(is_null(value) ? nullptr : std::get<std::string_view>(value).data(), groups.size());
    if (is_new) groups.emplace_back(value, std::vector<Row>());
    groups[entry->second].second.push_back(rows.at(position));
  }
  std::ranges::sort(groups, {}, &std::pair<Value, std::vector<Row>>::first);
  if (descends) std::ranges::reverse(groups);
  std::vector<Row> sorted;
  for (const auto& group : groups) sorted.insert(sorted.end(), group.second.begin(), group.second.end());
  return listed(std::move(sorted));
}

}  // namespace wafer::trace
