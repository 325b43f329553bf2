#include <fmt/ranges.h>

#include "tables.hpp"

namespace wafer::trace {
namespace {

Json id_json(Row row) { return row == kNoRow ? Json() : Json(row); }

sqlite::Statement inserter(const sqlite::Database& database, const std::string& table) {
  const std::vector<char> marks(database.columns_of(table).size(), '?');
  return {database, fmt::format("INSERT INTO {} VALUES ({})", table, fmt::join(marks, ", "))};
}

const char* type_of(const Track& track) {
  if (track.type == Track::Type::counter) {
    return track.thread != kNoRow    ? "thread_counter_track"
           : track.process != kNoRow ? "process_counter_track"
                                     : "counter_track";
  }
  return track.type == Track::Type::thread    ? "thread_track"
         : track.type == Track::Type::process ? "process_track"
                                              : "track";
}

void insert_tracks(const sqlite::Database& database, const Trace& trace) {
  sqlite::Statement processes = inserter(database, "process");
  for (Row id = 0; const auto& [pid, name, label] : trace.processes) {
    processes.run({id, id, pid, text_or_null(name), text_or_null(label)});
    ++id;
  }
  sqlite::Statement threads = inserter(database, "thread");
  for (Row id = 0; const auto& [tid, process, name] : trace.threads) {
    threads.run({id, id, tid, text_or_null(name), process, tid == trace.processes[process].pid});
    ++id;
  }
  sqlite::Statement tracks = inserter(database, "_track");
  for (Row id = 0; const Track& track : trace.tracks) {
    tracks.run({id++, text_or_null(track.name), type_of(track), id_json(track.parent), id_json(track.thread),
                id_json(track.process), text_or_null(track.unit)});
  }
}

void insert_facts(const sqlite::Database& database, const Trace& trace) {
  sqlite::Statement devices = inserter(database, "gpu_device");
  for (const auto& [id, name] : trace.devices) devices.run({id, text_or_null(name)});

  sqlite::Statement totals = inserter(database, "total");
  for (const Json& total : trace.totals) {
    Array cells;
    for (const char* key : {"role", "name", "count", "total_ns", "self_ns", "min_ns", "max_ns", "depth", "rank"}) {
      cells.push_back(member(total, key));
    }
    totals.run(cells);
  }

  sqlite::Statement stats = inserter(database, "stats");
  for (const auto& [name, stat] : trace.stats)
    stats.run({name, nullptr, stat.severity, stat.value, text_or_null(stat.explanation)});

  sqlite::Statement metadata = inserter(database, "metadata");
  metadata.run({"trace_type", nullptr, trace.format});
  for (const Json& fact : trace.metadata) {
    const Json& value = member(fact, "value");
    const bool is_whole = integer(fact, "value") || value.is_null();
    metadata.run({member(fact, "name"), is_whole ? value : Json(), is_whole ? Json() : Json(plain(value))});
  }

  const auto [first, last] = trace.bounds.value_or(std::pair(0, 0));
  inserter(database, "trace_bounds").run({first, last});
}

}  // namespace

void insert_descriptions(const sqlite::Database& database, const Trace& trace) {
  database.execute("BEGIN");
  insert_tracks(database, trace);
  insert_facts(database, trace);
  database.execute("COMMIT");
}

}  // namespace wafer::trace
