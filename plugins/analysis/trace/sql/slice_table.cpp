#include "slice_table.hpp"

namespace wafer::trace {

SliceTable::SliceTable(const Trace& trace, ArgumentValues& values, std::function<bool(Row)> test)
    : trace_(trace), values_(values), rows_(test ? std::make_shared<std::optional<std::vector<Row>>>() : nullptr) {
  table_ = std::make_shared<ComputedTable>([&trace, test = std::move(test), rows = rows_] {
    if (!rows) return trace.slices.size();
    if (!*rows) {
      std::vector<Row>& chosen = rows->emplace();
      for (Row row = 0; row < trace.slices.size(); ++row) {
        if (test(row)) chosen.push_back(row);
      }
    }
    return static_cast<Row>((*rows)->size());
  });
}

template <typename Getter>
void SliceTable::add(const std::string& name, const char* type, Spread spread, const Getter& get) {
  table_->add(name, type, spread, [get, rows = rows_](Row row) { return get(rows ? (**rows)[row] : row); });
}

SliceTable& SliceTable::with(std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    add_own(name);
    add_owners(name);
  }
  return *this;
}

SliceTable& SliceTable::link(const std::string& role, const std::function<Row(Row)>& find) {
  add(role + "_id", "INTEGER", Spread::wide, [find](Row row) { return id_or_null(find(row)); });
  add(role + "_name", "TEXT", Spread::narrow, [find, &trace = trace_](Row row) {
    const Row other = find(row);
    return other == kNoRow ? Value() : text_value(trace.name_of(other));
  });
  return *this;
}

std::shared_ptr<const Table> SliceTable::finish() {
  const Slices& slices = trace_.slices;
  add("role", "TEXT HIDDEN", Spread::narrow, [&](Row row) { return text_value(name_of(slices.role[row])); });
  add("overlaps", "INTEGER HIDDEN", Spread::narrow, [&](Row row) { return Value(std::int64_t{slices.overlaps[row]}); });
  for (std::size_t slot = 0; slot < ArgumentValues::kSlots; ++slot) {
    add(ArgumentValues::column_name(slot), "BLOB HIDDEN", Spread::wide,
        [&slices, &values = values_, slot](Row row) { return values.in_slot(slices.arg_set[row], slot); });
  }
  return table_;
}

void SliceTable::add_own(const std::string& name) {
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
  if (name == "kind") add(name, "TEXT", Spread::narrow, [&](Row row) { return text_value(name_of(slices.role[row])); });
  if (name == "thread_ts" || name == "thread_dur") add(name, "INTEGER", Spread::wide, [](Row) { return Value(); });
}

void SliceTable::add_owners(const std::string& name) {
  const Trace& trace = trace_;
  const auto tracks = [&](const char* type, auto get) {
    add(name, type, Spread::narrow, [&trace, get](Row row) { return get(trace.tracks[trace.slices.track[row]]); });
  };
  const auto threads = [&](const char* type, auto get) {
    tracks(type, [&trace, get](const Track& track) {
      return track.thread == kNoRow ? Value() : get(trace.threads[track.thread]);
    });
  };
  const auto processes = [&](const char* type, auto get) {
    tracks(type, [&trace, get](const Track& track) {
      return track.process == kNoRow ? Value() : get(trace.processes[track.process]);
    });
  };

  if (name == "track_name") tracks("TEXT", [](const Track& track) { return text_value(track.name); });
  if (name == "utid") tracks("INTEGER", [](const Track& track) { return id_or_null(track.thread); });
  if (name == "upid") tracks("INTEGER", [](const Track& track) { return id_or_null(track.process); });
  if (name == "tid") threads("INTEGER", [](const Thread& thread) { return Value(thread.tid); });
  if (name == "thread_name") threads("TEXT", [](const Thread& thread) { return text_value(thread.name); });
  if (name == "pid") processes("INTEGER", [](const Process& process) { return Value(process.pid); });
  if (name == "process_name") processes("TEXT", [](const Process& process) { return text_value(process.name); });
  if (name == "is_main_thread") {
    threads("INTEGER", [&trace](const Thread& thread) {
      return Value(std::int64_t{thread.tid == trace.processes[thread.process].pid});
    });
  }
}

}  // namespace wafer::trace
