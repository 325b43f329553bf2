#include <fmt/format.h>

#include "cursor.hpp"
#include "database.hpp"
#include "readers.hpp"
#include "records.hpp"

namespace wafer::rocprof_sdk {
namespace {

using sqlite::Statement;

// The columns that select() puts before its caller's. What the CSV calls a correlation is a stack_id here.
enum { kStart, kEnd, kCorrelation, kGuid, kPid, kTid, kStream, kQueue, kOwn };

std::int64_t whole(const Statement& row, int column) { return row.integer(column).value_or(kAbsent); }

// The tables' names carry a UUID, so only the views are read.
Statement select(const sqlite::Database& database, const std::string& view, const std::vector<std::string>& own) {
  std::vector<std::string> columns{"start", "end", "stack_id", "guid", "pid", "tid", "stream_id", "queue_id"};
  columns.insert(columns.end(), own.begin(), own.end());
  return database.select(view, columns);
}

// The name is the first of the caller's columns.
Record common(const Statement& row) {
  return {.name = std::string(row.text(kOwn)),
          .start = whole(row, kStart),
          .end = whole(row, kEnd),
          .correlation = whole(row, kCorrelation),
          .scope = static_cast<std::int64_t>(
              std::hash<std::string>()(fmt::format("{} {}", row.text(kGuid), row.text(kPid))) >> 1),
          .pid = whole(row, kPid),
          .tid = whole(row, kTid),
          .stream = whole(row, kStream),
          .queue = whole(row, kQueue)};
}

enum {
  kAgent = kOwn + 1,
  kDispatch,
  kGrid,
  kBlock = kGrid + 3,
  kLds = kBlock + 3,
  kScratch,
  kVgprs,
  kAgprs,
  kSgprs,
  kCounter,
  kValue
};

Record kernel(const Statement& row) {
  Record record = common(row);
  record.device = whole(row, kAgent);
  add_sizes(record.args, {whole(row, kGrid), whole(row, kGrid + 1), whole(row, kGrid + 2)},
            {whole(row, kBlock), whole(row, kBlock + 1), whole(row, kBlock + 2)});
  add_known(record.args, "dispatch id", whole(row, kDispatch));
  for (int column = kLds; const char* key : {"shared memory", "scratch", "vgprs", "agprs", "sgprs"})
    add_known(record.args, key, whole(row, column++));
  return record;
}

// A ROCTx range is named for its function, and has the user's text in some JSON.
std::string message_in(std::string_view extra) try {
  const Json found = member(loose_json::Cursor(extra).value(), "message");
  return found.is_string() ? as_text(found) : "";
} catch (...) {
  return "";
}

void read_database(const sqlite::Database& database, Records& records) {
  for (Statement row =
           select(database, "kernels",
                  {"name", "agent_log_index", "dispatch_id", "grid_x", "grid_y", "grid_z", "workgroup_x", "workgroup_y",
                   "workgroup_z", "lds_size", "scratch_size", "vgpr_count", "accum_vgpr_count", "sgpr_count"});
       row.step();) {
    records.add_kernel(kernel(row));
  }
  for (Statement row =
           select(database, "counters_collection",
                  {"kernel_name", "agent_log_index", "dispatch_id", "grid_size_x", "grid_size_y", "grid_size_z",
                   "workgroup_size_x", "workgroup_size_y", "workgroup_size_z", "lds_block_size", "scratch_size",
                   "vgpr_count", "accum_vgpr_count", "sgpr_count", "counter_name", "value"});
       row.step();) {
    const Json value = row.value(kValue);
    if (value.is_number())
      records.add_counter(kernel(row), whole(row, kDispatch), row.text(kCounter), value.to_number<double>());
  }
  for (Statement row =
           select(database, "memory_copies", {"name", "size", "src_agent_log_index", "dst_agent_log_index"});
       row.step();) {
    Record record = common(row);
    record.device = whole(row, kOwn + (record.name.ends_with("TO_HOST") ? 2 : 3));
    records.add_copy(std::move(record), whole(row, kOwn + 1));
  }
  for (const char* view : {"regions", "samples"}) {
    for (Statement row = select(database, view, {"name", "category", "extdata", "timestamp"}); row.step();) {
      Record record = common(row);
      if (record.start == kAbsent) record.start = record.end = whole(row, kOwn + 3);
      if (row.text(kOwn + 2).find("message") != std::string_view::npos) {
        if (std::string message = message_in(row.text(kOwn + 2)); !message.empty()) record.name = std::move(message);
      }
      records.add_call(std::move(record), row.text(kOwn + 1));
    }
  }
  for (const std::string view : {"memory_allocations", "scratch_memory"}) {
    for (Statement row = database.select(view, {"id"}); row.step();)
      records.writer().count({"rocprof_records_not_read." + view});
  }
  for (Statement row = database.select("rocpd_info_agent", {"type", "logical_index", "product_name"}); row.step();) {
    if (row.text(0) == "GPU" && row.integer(1)) records.writer().name_device(*row.integer(1), row.text(2));
  }
}

}  // namespace

Json read_rocpd(const Context& context, const std::vector<std::string>& paths) {
  Records records(context, "rocpd");
  for (const std::string& path : paths) {
    context.progress("Reading " + path);
    const sqlite::Database database(path, [&context] { return context.cancelled(); });
    if (database.columns_of("kernels").empty()) {
      throw input_error(path + " is not a rocpd database of schema 3: it has no view 'kernels'",
                        "The first rocprof's results.json can be read, and rocmProfileData can export Chrome JSON.");
    }
    read_database(database, records);
  }
  return records.finish();
}

}  // namespace wafer::rocprof_sdk
