#include "module.hpp"
#include "relatives.hpp"
#include "slice_table.hpp"
#include "tables.hpp"

namespace wafer::trace {
namespace {

void publish_slices(const sqlite::Database& database, const Trace& trace, ArgumentValues& values) {
  const auto slices = SliceTable(trace, values)
                          .with({"id", "ts", "dur", "track_id", "category", "name", "depth", "parent_id", "arg_set_id",
                                 "thread_ts", "thread_dur", "cat", "slice_id"})
                          .finish();
  publish(database, "slice", slices);
  publish(database, "slices", slices);
  publish_relatives(database, trace.slices, slices);

  struct Owners {
    const char* name;
    bool on_threads, on_processes;
  };
  for (const Owners owners :
       {Owners{"thread_slice", true, false}, {"process_slice", false, true}, {"thread_or_process_slice", true, true}}) {
    SliceTable table(trace, values, [&trace, owners](Row row) {
      const Track::Type type = trace.tracks[trace.slices.track[row]].type;
      return type == Track::Type::thread ? owners.on_threads : type == Track::Type::process && owners.on_processes;
    });
    table.with({"id", "ts", "dur", "category", "name", "track_id", "track_name"});
    if (owners.on_threads) table.with({"thread_name", "utid", "tid", "is_main_thread"});
    table.with({"process_name", "upid", "pid", "depth", "parent_id", "arg_set_id", "thread_ts", "thread_dur", "cat"});
    publish(database, owners.name, table.finish());
  }
}

void publish_roles(const sqlite::Database& database, const Trace& trace, const Links& links, ArgumentValues& values) {
  const auto having = [&](bool (*test)(Role)) {
    return [&trace, test](Row row) { return test(trace.slices.role[row]); };
  };
  const auto work = [&](const char* name, bool (*test)(Role), std::initializer_list<std::string> more) {
    SliceTable table(trace, values, having(test));
    table.with({"name", "ts", "dur", "device", "stream"}).with(more).with({"id", "correlation"});
    table.link("launch", [&](Row row) { return links.launch_of(row); })
        .link("op", [&](Row row) { return links.operator_of(links.launch_of(row)); })
        .link("annotation", [&](Row row) { return links.annotation_of(links.launch_of(row)); });
    publish(database, name, table.with({"track_id", "arg_set_id"}).finish());
  };
  work("gpu_kernel", [](Role role) { return role == Role::kernel; }, {});
  work("gpu_copy", [](Role role) { return role == Role::memcpy || role == Role::memset; }, {"kind", "bytes"});
  work("gpu_work", is_gpu_work, {"kind", "bytes"});

  SliceTable calls(trace, values, having([](Role role) { return role == Role::api; }));
  calls.with({"name", "ts", "dur", "pid", "tid", "id", "correlation"})
      .link("op", [&](Row row) { return links.operator_of(row); })
      .link("annotation", [&](Row row) { return links.annotation_of(row); });
  publish(database, "api_call", calls.with({"track_id", "arg_set_id"}).finish());

  const auto host = [&](const char* name, bool (*test)(Role)) {
    SliceTable table(trace, values, having(test));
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
