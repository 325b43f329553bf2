#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "store/trace.hpp"

namespace wafer::trace {

/// What a cell holds. Its text outlives the query.
using Value = std::variant<std::monostate, std::int64_t, double, std::string_view>;

/// What the planner may rely on.
enum class Spread {
  /// Few rows share a value.
  wide,
  /// Many do, as with a category.
  narrow,
  /// Integers that never fall from one row to the next.
  sorted,
  /// Integers that always rise.
  unique,
  /// An argument of a table that is a function.
  parameter
};

struct ColumnSpec {
  std::string name;
  /// As in CREATE TABLE, such as "INTEGER" or "TEXT HIDDEN".
  std::string type;
  Spread spread = Spread::wide;
};

struct Constraint {
  enum class Test { equal, at_least, at_most };
  int column;
  Test test;
  Value value;
};

/// Rows to visit: all from `first` up to `last`, or those positions of `list`.
struct Selection {
  Row first = 0, last = 0;
  std::shared_ptr<const std::vector<Row>> list;

  Row at(Row position) const { return list ? (*list)[position] : position; }
};

/// Read-only rows for SQLite. An index is built for whatever columns are looked up more than once.
class Table {
 public:
  virtual ~Table() = default;

  virtual const std::vector<ColumnSpec>& columns() const = 0;
  virtual Row size() const = 0;
  virtual Value get(int column, Row row) const = 0;

  /// For the planner, where size() would take long.
  virtual Row estimate() const { return size(); }
  /// What tells a row from all others, whichever part() it came from.
  virtual std::int64_t identity(Row row) const { return row; }
  /// A smaller table with all the rows that meet the constraints, or null to use this one.
  virtual std::shared_ptr<const Table> part(std::span<const Constraint>) const { return nullptr; }

  /// In order, the rows that meet the constraints, and perhaps some more. SQLite tests each again.
  Selection select(std::span<const Constraint> constraints) const;
  /// The same rows in the order of a text column. SQLite's sorter would copy each kernel's long name.
  Selection sorted_by(int column, bool descends, const Selection& rows) const;

 private:
  struct Index {
    int uses = 0;
    /// The rows are in order of their hashes.
    std::vector<std::uint64_t> hashes;
    std::shared_ptr<const std::vector<Row>> rows;
  };

  void narrow(const Constraint& constraint, Selection& range) const;
  Selection look_up(std::span<const Constraint* const> equal, const Selection& range) const;
  void build(Index& index, const std::vector<int>& key) const;

  mutable std::map<std::vector<int>, Index> indexes_;
};

/// A table whose columns are functions of the row.
class ComputedTable : public Table {
 public:
  using Getter = std::function<Value(Row)>;

  explicit ComputedTable(std::function<Row()> count) : count_(std::move(count)) {}

  ComputedTable& add(std::string name, std::string type, Spread spread, Getter getter) {
    columns_.push_back({std::move(name), std::move(type), spread});
    getters_.push_back(std::move(getter));
    return *this;
  }

  const std::vector<ColumnSpec>& columns() const override { return columns_; }
  Row size() const override { return count_(); }
  Value get(int column, Row row) const override { return getters_[static_cast<std::size_t>(column)](row); }

 private:
  std::function<Row()> count_;
  std::vector<ColumnSpec> columns_;
  std::vector<Getter> getters_;
};

inline Value id_or_null(Row row) { return row == kNoRow ? Value() : Value(std::int64_t{row}); }
inline Value number_or_null(std::int64_t number) { return number == kAbsent ? Value() : Value(number); }
inline Value text_value(std::string_view text) { return text.empty() ? Value() : Value(text); }

}  // namespace wafer::trace
