#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include <fmt/format.h>

#include "csv.hpp"
#include "decimal.hpp"
#include "input.hpp"
#include "readers.hpp"
#include "records.hpp"

namespace wafer::rocprof_sdk {
namespace {

constexpr Stat kBrokenRows{"csv_broken_rows", "data_loss", "rows were left out because they are cut off or broken"};

constexpr Stat kRoundedTimes{
    "csv_rounded_times", "error",
    "rows have times with an exponent, as a spreadsheet rounds them, so durations may be wrong"};

enum class Kind { none, kernels, counters, calls, copies, memory, sums, agents };

Kind kind_of(const csv::Reader& table) {
  const auto has = [&](std::initializer_list<const char*> names) {
    return std::ranges::all_of(names, [&](const char* name) { return table.column(name) >= 0; });
  };
  if (has({"Kernel_Name", "Counter_Name", "Counter_Value"})) return Kind::counters;
  if (has({"Kernel_Name", "Start_Timestamp"}) || has({"KernelName", "BeginNs"})) return Kind::kernels;
  if (has({"Domain", "Function", "Start_Timestamp"})) return Kind::calls;
  if (has({"Direction", "Start_Timestamp"})) return Kind::copies;
  if (has({"Kind", "Operation", "Start_Timestamp"})) return Kind::memory;
  if (has({"Name", "Calls", "TotalDurationNs"})) return Kind::sums;
  return has({"Agent_Type", "Logical_Node_Id"}) ? Kind::agents : Kind::none;
}

// The files of one process differ only in their endings.
std::string process_prefix(const std::filesystem::path& path) {
  const std::string name = path.filename();
  std::size_t at = std::string::npos;
  for (const char* ending : {"kernel_trace", "hip_api_trace", "hsa_api_trace", "marker_api_trace", "rccl_api_trace",
                             "memory_copy_trace", "counter_collection", "regions_trace"}) {
    at = std::min(at, name.rfind(ending));
  }
  return path.parent_path() / name.substr(0, at == std::string::npos ? 0 : at);
}

class CsvFile {
 public:
  CsvFile(const Context& context, const std::filesystem::path& path, Records& records)
      : path_(path),
        records_(records),
        input_(path),
        table_(path,
               [this, &context](std::string& text) {
                 if (context.cancelled()) throw interruption();
                 return input_.append_to(text);
               }),
        scope_(hash(process_prefix(path))) {}

  void read() {
    for (const Kind kind = kind_of(table_); table_.next();) {
      if (!table_.is_whole() || !read_row(kind)) {
        records_.writer().count(kBrokenRows, 1, fmt::format("at {}:{}", path_.string(), table_.line()));
      }
    }
    if (!input_.damage().empty()) records_.writer().warn(input_.damage());
  }

 private:
  static std::int64_t hash(std::string_view text) {
    return static_cast<std::int64_t>(std::hash<std::string_view>()(text) >> 1);
  }

  // A name is a literal, so its address finds its column again. `older` is the first rocprof's name for it.
  std::string_view field(const char* name, const char* older = nullptr) {
    const auto [entry, is_new] = columns_.try_emplace(name);
    if (is_new) entry->second = std::max(table_.column(name), older ? table_.column(older) : -1);
    return table_[entry->second];
  }
  std::int64_t whole(const char* name, const char* older = nullptr) {
    return input::scaled_decimal(field(name, older), 0).value_or(kAbsent);
  }
  std::int64_t agent(const char* name, const char* older = nullptr) {
    return input::number_within(field(name, older)).value_or(kAbsent);
  }

  Record common(std::string_view name) {
    return {.name = std::string(name),
            .start = whole("Start_Timestamp", "BeginNs"),
            .end = whole("End_Timestamp", "EndNs"),
            .correlation = whole("Correlation_Id"),
            .scope = field("Guid").empty() ? scope_ : hash(field("Guid")),
            .pid = whole("Process_Id"),
            .tid = whole("Thread_Id"),
            .device = agent("Agent_Id", "gpu-id"),
            .stream = whole("Stream_Id"),
            .queue = whole("Queue_Id", "queue-id")};
  }

  Record kernel() {
    Record record = common(field("Kernel_Name", "KernelName"));
    add_sizes(record.args, {whole("Grid_Size_X"), whole("Grid_Size_Y"), whole("Grid_Size_Z")},
              {whole("Workgroup_Size_X"), whole("Workgroup_Size_Y"), whole("Workgroup_Size_Z")});
    add_sizes(record.args, {whole("Grid_Size", "grd"), 1, 1}, {whole("Workgroup_Size", "wgr"), 1, 1});
    add_known(record.args, "dispatch id", whole("Dispatch_Id"));
    add_known(record.args, "shared memory", whole("LDS_Block_Size", "Group_Segment_Size"));
    add_known(record.args, "scratch", whole("Scratch_Size", "Private_Segment_Size"));
    add_known(record.args, "vgprs", whole("VGPR_Count"));
    add_known(record.args, "agprs", whole("Accum_VGPR_Count"));
    add_known(record.args, "sgprs", whole("SGPR_Count"));
    return record;
  }

  bool read_row(Kind kind) {
    if (kind == Kind::sums) return read_sum();
    if (kind == Kind::agents) {
      if (field("Agent_Type") == "GPU") records_.writer().name_device(whole("Logical_Node_Id"), field("Product_Name"));
      return true;
    }
    if (kind == Kind::counters) {
      const auto value = input::real_number(field("Counter_Value"));
      if (value) records_.add_counter(kernel(), whole("Dispatch_Id"), field("Counter_Name"), *value);
      return value.has_value();
    }

    Record record = kind == Kind::kernels ? kernel()
                                          : common(field(kind == Kind::calls    ? "Function"
                                                         : kind == Kind::copies ? "Direction"
                                                                                : "Operation"));
    if (record.start < 0 || record.end < 0 || (record.name.empty() && kind != Kind::calls)) return false;
    if (field("Start_Timestamp", "BeginNs").find_first_of("eE") != std::string_view::npos)
      records_.writer().count(kRoundedTimes);
    if (kind == Kind::kernels) {
      records_.add_kernel(std::move(record));
    } else if (kind == Kind::copies) {
      record.device = agent(record.name.ends_with("TO_HOST") ? "Source_Agent_Id" : "Destination_Agent_Id");
      records_.add_copy(std::move(record), kAbsent);
    } else {
      records_.add_call(std::move(record), field("Domain", "Kind"));
    }
    return true;
  }

  // Nothing in these files says what they sum, but their names and those of their rows do.
  bool read_sum() {
    const std::string file = path_.filename();
    const std::string_view name = field("Name");
    const auto is_named = [&](const char* part) { return file.find(part) != std::string::npos; };
    if (is_named("domain_stats")) return true;  // the sums of the other files
    const bool is_call = name.starts_with("hip") || name.starts_with("__hip") || name.starts_with("hsa_");
    const bool is_copy = name.starts_with("MEMORY_COPY") || is_named("copy_stats");
    const Role role = is_named("kernel_stats")                     ? Role::kernel
                      : is_named("marker")                         ? Role::annotation
                      : is_copy                                    ? Role::memcpy
                      : is_call || is_named("api_stats")           ? Role::api
                      : is_named("memory_") || is_named("scratch") ? Role::none
                                                                   : Role::kernel;
    Object total{{"role", name_of(role)}, {"name", name}};
    add_known(total, "count", whole("Calls"));
    add_known(total, "total_ns", whole("TotalDurationNs"));
    if (total.size() < 4) return false;
    add_known(total, "min_ns", whole("MinNs"));
    add_known(total, "max_ns", whole("MaxNs"));
    records_.writer().add_total(std::move(total));
    return true;
  }

  std::filesystem::path path_;
  Records& records_;
  input::Input input_;
  csv::Reader table_;
  std::int64_t scope_;
  std::unordered_map<const char*, int> columns_;
};

}  // namespace

// Sums, and the first rocprof's table, are worth less than the timeline that may lie beside them.
int score_csv(const std::string& head) {
  bool is_given = false;
  const csv::Reader table("",
                          [&](std::string& text) { return !std::exchange(is_given, true) && !(text = head).empty(); });
  const Kind kind = kind_of(table);
  return kind == Kind::none ? 0 : kind == Kind::sums || kind == Kind::agents || table.column("BeginNs") >= 0 ? 20 : 70;
}

Json read_csv(const Context& context, const std::vector<std::string>& paths) {
  Records records(context, "rocprofv3 CSV");
  for (const std::string& path : paths) {
    context.progress("Reading " + path);
    CsvFile(context, path, records).read();
  }
  return records.finish();
}

}  // namespace wafer::rocprof_sdk
