#include <algorithm>

#include "module.hpp"
#include "tables.hpp"

namespace wafer::trace {
namespace {

/// Builds a table that has a row for each of some slices. Its getters take the slice.
class SliceTable {
 public:
  /// With no test it has all slices.
  SliceTable(const Trace& trace, ArgumentValues& values, bool (*test)(Role) = nullptr)
      : trace_(trace), values_(values), rows_(test ? std::make_shared<std::optional<std::vector<Row>>>() : nullptr) {
    table_ = std::make_shared<ComputedTable>([&trace, test, rows = rows_] {
      if (rows && !*rows) *rows = trace.slices_where(test);
      return rows ? static_cast<Row>((*rows)->size()) : trace.slices.size();
    });
  }

  template <typename Getter>
  SliceTable& add(const std::string& name, const char* type, Spread spread, Getter get) {
    if (!rows_) return table_->add(name, type, spread, get), *this;
    return table_->add(name, type, spread, [get, rows = rows_](Row row) { return get((**rows)[row]); }), *this;
  }

  /// Adds columns that any slice has, by name.
  SliceTable& with(std::initializer_list<std::string> names) {
    for (const std::string& name : names) add_plain(name);
    return *this;
  }

  /// Adds ROLE_id and ROLE_name for a slice that `find` leads to.
  template <typename Find>
  SliceTable& link(const std::string& role, Find find) {
    add(role + "_id", "INTEGER", Spread::wide, [find](Row row) { return id_or_null(find(row)); });
    return add(role + "_name", "TEXT", Spread::narrow, [find, &trace = trace_](Row row) {
      const Row other = find(row);
      return other == kNoRow ? Value() : text_value(trace.name_of(other));
    });
  }

  std::shared_ptr<const Table> finish() {
    const Slices& slices = trace_.slices;
    add("role", "TEXT HIDDEN", Spread::narrow, [&](Row row) { return text_value(name_of(slices.role[row])); });
    add("overlaps", "INTEGER HIDDEN", Spread::narrow,
        [&](Row row) { return Value(std::int64_t{slices.overlaps[row]}); });
    for (std::size_t slot = 0; slot < ArgumentValues::kSlots; ++slot) {
      add(ArgumentValues::column_name(slot), "BLOB HIDDEN", Spread::wide,
          [&slices, &values = values_, slot](Row row) { return values.in_slot(slices.arg_set[row], slot); });
    }
    return table_;
  }

 private:
  void add_plain(const std::string& name) {
    const Trace& trace = trace_;
    const Slices& slices = trace.slices;
    const auto ids = [&](Spread spread, const Column<Row>& column) {
      add(name, "INTEGER", spread, [&column](Row row) { return id_or_null(column[row]); });
    };
    const auto times = [&](Spread spread, const Column<std::int64_t>& column) {
      add(name, "INTEGER", spread, [&column](Row row) { return Value(column[row]); });
    };
    const auto texts = [&](const Column<std::uint32_t>& column) {
      add(name, "TEXT", Spread::narrow, [&trace, &column](Row row) { return text_value(trace.strings[column[row]]); });
    };
    const auto details = [&](Spread spread, std::int64_t Detail::* field) {
      add(name, "INTEGER", spread, [&trace, field](Row row) { return number_or_null(trace.detail_of(row).*field); });
    };
    const auto owners = [&](auto get) {
      add(name, "INTEGER", Spread::narrow,
          [&trace, get](Row row) { return get(trace.tracks[trace.slices.track[row]]); });
    };

    if (name == "id" || name == "slice_id") add(name, "INTEGER", Spread::unique, id_or_null);
    if (name == "ts") times(Spread::sorted, slices.ts);
    if (name == "dur") times(Spread::wide, slices.dur);
    if (name == "name") texts(slices.name);
    if (name == "category" || name == "cat") texts(slices.category);
    if (name == "track_id") ids(Spread::narrow, slices.track);
    if (name == "depth") ids(Spread::narrow, slices.depth);
    if (name == "parent_id") ids(Spread::wide, slices.parent);
    if (name == "arg_set_id") ids(Spread::wide, slices.arg_set);
    if (name == "device") details(Spread::narrow, &Detail::device);
    if (name == "stream") details(Spread::narrow, &Detail::stream);
    if (name == "bytes") details(Spread::wide, &Detail::bytes);
    if (name == "correlation") details(Spread::wide, &Detail::correlation);
    if (name == "kind")
      add(name, "TEXT", Spread::narrow, [&](Row row) { return text_value(name_of(slices.role[row])); });
    if (name == "thread_ts" || name == "thread_dur") add(name, "INTEGER", Spread::wide, [](Row) { return Value(); });
    if (name == "pid") {
      owners([&trace](const Track& track) {
        return track.process == kNoRow ? Value() : Value(trace.processes[track.process].pid);
      });
    }
    if (name == "tid") {
      owners([&trace](const Track& track) {
        return track.thread == kNoRow ? Value() : Value(trace.threads[track.thread].tid);
      });
    }
  }

  const Trace& trace_;
  ArgumentValues& values_;
  std::shared_ptr<std::optional<std::vector<Row>>> rows_;
  std::shared_ptr<ComputedTable> table_;
};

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

void publish_slices(const sqlite::Database& database, const Trace& trace, ArgumentValues& values) {
  const auto slices = SliceTable(trace, values)
                          .with({"id", "ts", "dur", "track_id", "category", "name", "depth", "parent_id", "arg_set_id",
                                 "thread_ts", "thread_dur", "cat", "slice_id"})
                          .finish();
  publish(database, "slice", slices);
  publish(database, "slices", slices);
  publish(database, "ancestor_slice", std::make_shared<Relatives>(trace.slices, slices, ancestors));
  publish(database, "descendant_slice", std::make_shared<Relatives>(trace.slices, slices, descendants));
}

void publish_roles(const sqlite::Database& database, const Trace& trace, const Links& links, ArgumentValues& values) {
  const auto work = [&](const char* name, bool (*test)(Role), std::initializer_list<std::string> more) {
    SliceTable table(trace, values, test);
    table.with({"name", "ts", "dur", "device", "stream"}).with(more).with({"id", "correlation"});
    table.link("launch", [&](Row row) { return links.launch_of(row); })
        .link("op", [&](Row row) { return links.operator_of(links.launch_of(row)); })
        .link("annotation", [&](Row row) { return links.annotation_of(links.launch_of(row)); });
    publish(database, name, table.with({"track_id", "arg_set_id"}).finish());
  };
  work("gpu_kernel", [](Role role) { return role == Role::kernel; }, {});
  work("gpu_copy", [](Role role) { return role == Role::memcpy || role == Role::memset; }, {"kind", "bytes"});
  work("gpu_work", is_gpu_work, {"kind", "bytes"});

  SliceTable calls(trace, values, [](Role role) { return role == Role::api; });
  calls.with({"name", "ts", "dur", "pid", "tid", "id", "correlation"})
      .link("op", [&](Row row) { return links.operator_of(row); })
      .link("annotation", [&](Row row) { return links.annotation_of(row); });
  publish(database, "api_call", calls.with({"track_id", "arg_set_id"}).finish());

  const auto host = [&](const char* name, bool (*test)(Role)) {
    SliceTable table(trace, values, test);
    publish(
        database, name,
        table.with({"name", "ts", "dur", "pid", "tid", "id", "depth", "parent_id", "track_id", "arg_set_id"}).finish());
  };
  host("annotation", [](Role role) { return role == Role::annotation; });
  host("operator", [](Role role) { return role == Role::op; });
}

void publish_counters(const sqlite::Database& database, const Column<Sample>& samples) {
  const auto table = std::make_shared<ComputedTable>([&] { return static_cast<Row>(samples.size()); });
  table->add("id", "INTEGER", Spread::unique, id_or_null)
      .add("ts", "INTEGER", Spread::sorted, [&](Row row) { return Value(samples[row].ts); })
      .add("track_id", "INTEGER", Spread::narrow, [&](Row row) { return id_or_null(samples[row].track); })
      .add("value", "REAL", Spread::wide, [&](Row row) { return Value(samples[row].value); });
  publish(database, "counter", table);
}

void publish_flows(const sqlite::Database& database, const Links& links) {
  const auto table = std::make_shared<ComputedTable>([&] { return static_cast<Row>(links.flows().size()); });
  table->add("id", "INTEGER", Spread::unique, id_or_null)
      .add("slice_out", "INTEGER", Spread::sorted, [&](Row row) { return id_or_null(links.flows()[row].from); })
      .add("slice_in", "INTEGER", Spread::wide, [&](Row row) { return id_or_null(links.flows()[row].to); });
  publish(database, "flow", table);
}

}  // namespace

void publish_events(const sqlite::Database& database, const Trace& trace, const Links& links, ArgumentValues& values) {
  publish_slices(database, trace, values);
  publish_roles(database, trace, links, values);
  publish_counters(database, trace.samples);
  publish_flows(database, links);
}

}  // namespace wafer::trace
