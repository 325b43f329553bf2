#include "relatives.hpp"

#include <algorithm>

#include "module.hpp"

namespace wafer::trace {
namespace {

/// A table that is a function of a slice's id, and gives other slices.
class Relatives : public Table {
 public:
  using Find = std::vector<Row> (*)(const Slices&, Row);

  Relatives(const Slices& slices, std::shared_ptr<const Table> base, Find find)
      : shared_(std::make_shared<Shared>(Shared{slices, std::move(base), find})) {
    shared_->columns = shared_->base->columns();
    shared_->columns.insert(shared_->columns.begin(), {"start_id", "INTEGER HIDDEN", Spread::parameter});
  }

  const std::vector<ColumnSpec>& columns() const override { return shared_->columns; }
  Row size() const override { return static_cast<Row>(rows_.size()); }
  Row estimate() const override { return 16; }
  std::int64_t identity(Row row) const override { return rows_[row]; }
  Value get(int column, Row row) const override {
    return column == 0 ? id_or_null(start_) : shared_->base->get(column - 1, rows_[row]);
  }

  std::shared_ptr<const Table> part(std::span<const Constraint> constraints) const override {
    const auto given = std::ranges::find(constraints, 0, &Constraint::column);
    if (given == constraints.end()) throw input_error("ancestor_slice and descendant_slice take the id of a slice");
    const auto* id = std::get_if<std::int64_t>(&given->value);
    if (!id || *id < 0 || *id >= shared_->slices.size()) return nullptr;
    auto found = std::make_shared<Relatives>(*this);
    found->start_ = static_cast<Row>(*id);
    found->rows_ = shared_->find(shared_->slices, found->start_);
    return found;
  }

 private:
  struct Shared {
    const Slices& slices;
    std::shared_ptr<const Table> base;
    Find find;
    std::vector<ColumnSpec> columns;
  };

  std::shared_ptr<Shared> shared_;
  Row start_ = kNoRow;
  std::vector<Row> rows_;
};

std::vector<Row> ancestors(const Slices& slices, Row row) {
  std::vector<Row> found;
  while ((row = slices.parent[row]) != kNoRow) found.push_back(row);
  std::ranges::reverse(found);
  return found;
}

// They are the slices of its track that follow it, up to the first that is no deeper.
std::vector<Row> descendants(const Slices& slices, Row start) {
  std::vector<Row> found;
  for (Row row = start + 1; row < slices.size() && slices.ts[row] < slices.end(start); ++row) {
    if (slices.track[row] != slices.track[start]) continue;
    if (slices.depth[row] <= slices.depth[start]) break;
    found.push_back(row);
  }
  return found;
}

}  // namespace

void publish_relatives(const sqlite::Database& database, const Slices& slices,
                       const std::shared_ptr<const Table>& table) {
  publish(database, "ancestor_slice", std::make_shared<Relatives>(slices, table, ancestors));
  publish(database, "descendant_slice", std::make_shared<Relatives>(slices, table, descendants));
}

}  // namespace wafer::trace
