#include "reader.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include <fmt/format.h>
#include <wafer/trace_writer.hpp>

#include "database.hpp"

namespace wafer::nsys {
namespace {

using sqlite::Statement;

constexpr Stat kWithoutTime{"nsys_no_timestamp", "data_loss", "rows were left out for want of a time"};
constexpr Stat kOpenRanges{"nsys_open_ranges", "error", "NVTX ranges never end, and last until the last NVTX event"};

// By copyKind, as nsys names them.
constexpr const char* kCopyKinds[] = {
    "Unknown",        "Host-to-Device",         "Device-to-Host",         "Host-to-Array",           "Array-to-Host",
    "Array-to-Array", "Array-to-Device",        "Device-to-Array",        "Device-to-Device",        "Host-to-Host",
    "Peer-to-Peer",   "Unified Host-to-Device", "Unified Device-to-Host", "Unified Device-to-Device"};

// A global id has the process above the thread's 24 bits, and the machine above that.
std::int64_t process_of(std::int64_t global) { return global >> 24; }
std::int64_t pid_of(std::int64_t global) { return process_of(global) & 0xFFFFFF; }
std::int64_t tid_of(std::int64_t global) { return global & 0xFFFFFF; }

// `nsys stats` cuts only versions of four digits, such as _v7000. The same names make the two comparable.
std::string_view without_version(std::string_view name) {
  const std::size_t at = name.size() - std::min<std::size_t>(name.size(), 6);
  const bool has_one =
      name.size() > 6 && name.substr(at).starts_with("_v") && name.find_first_not_of("0123456789", at + 2) == name.npos;
  return has_one ? name.substr(0, at) : name;
}

/// Any table may be absent and columns come and go, so all are selected by name. The tables that hold the captured
/// environment are never opened.
class Reader {
 public:
  Reader(const Context& context, const std::filesystem::path& path)
      : context_(context), database_(path, [&context] { return context.cancelled(); }) {
    if (database_.columns_of("StringIds").empty())
      throw input_error(path.string() + " is not an export of Nsight Systems");
  }

  Json read() {
    for (Statement row = select("StringIds", {"id", "value"}); row.step();)
      strings_[row.integer(0).value_or(-1)] = row.text(1);
    read_kernels();
    read_copies();
    read_graphs();
    read_calls();
    read_nvtx();
    read_other_slices();
    read_metrics();
    read_names();
    count_the_rest();
    return writer_.finish();
  }

 private:
  // The columns that read_work() selects before its caller's.
  enum { kStart, kEnd, kDevice, kStream, kCorrelation, kProcess, kGraphNode, kOwn };

  Statement select(const std::string& table, const std::vector<std::string>& columns, const std::string& rest = {}) {
    if (read_.insert(table).second) context_.progress("Reading " + table);
    return database_.select(table, columns, rest);
  }

  std::string_view string(std::optional<std::int64_t> id) const {
    const auto found = id ? strings_.find(*id) : strings_.end();
    return found == strings_.end() ? "" : std::string_view(found->second);
  }

  // The first two columns are the start and the end.
  bool take_times(const Statement& row, Event& event) {
    const auto start = row.integer(0);
    if (!start) return writer_.count(kWithoutTime), false;
    event.ts = *start;
    if (__builtin_sub_overflow(row.integer(1).value_or(*start), *start, &event.dur)) event.dur = INT64_MAX;
    return true;
  }

  std::uint32_t thread_track(std::int64_t global) {
    threads_.insert(global);
    processes_.insert(pid_of(global));
    return writer_.thread_track(pid_of(global), tid_of(global), process_of(global));
  }

  std::uint32_t process_track(std::int64_t global, const std::string& name) {
    processes_.insert(pid_of(global));
    const auto [entry, is_new] = process_tracks_.try_emplace({pid_of(global), name});
    if (is_new) entry->second = writer_.add_track({{"type", "process"}, {"pid", pid_of(global)}, {"name", name}});
    return entry->second;
  }

  template <typename Describe>
  void read_work(const char* kind, Role role, const std::vector<std::string>& own, Describe describe) {
    std::vector<std::string> columns{"start",         "end",       "deviceId",   "streamId",
                                     "correlationId", "globalPid", "graphNodeId"};
    columns.insert(columns.end(), own.begin(), own.end());
    for (Statement row = select(std::string("CUPTI_ACTIVITY_KIND_") + kind, columns); row.step();) {
      Event event{.role = role,
                  .category = usual_category(role),
                  .id = row.integer(kCorrelation).value_or(kAbsent),
                  .device = row.integer(kDevice).value_or(kAbsent),
                  .stream = row.integer(kStream).value_or(kAbsent)};
      if (!take_times(row, event)) continue;
      const std::int64_t global = row.integer(kProcess).value_or(0);
      event.track = writer_.gpu_track(event.device, event.stream, process_of(global));
      Object args{{"device", row.value(kDevice)},
                  {"stream", row.value(kStream)},
                  {"correlation", row.value(kCorrelation)},
                  {"pid", pid_of(global)}};
      if (row.integer(kGraphNode) > 0) args["graph node id"] = row.value(kGraphNode);
      const std::string name = describe(row, event, args);
      event.name = name;
      writer_.add(event, args);
    }
  }

  void read_kernels() {
    enum { kName = kOwn, kShortName, kGrid, kBlock = kGrid + 3, kRegisters = kBlock + 3, kStatic, kDynamic, kGraph };
    read_work("KERNEL", Role::kernel,
              {"demangledName", "shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ",
               "registersPerThread", "staticSharedMemory", "dynamicSharedMemory", "graphId"},
              [&](const Statement& row, Event&, Object& args) {
                args["grid"] = Array{row.value(kGrid), row.value(kGrid + 1), row.value(kGrid + 2)};
                args["block"] = Array{row.value(kBlock), row.value(kBlock + 1), row.value(kBlock + 2)};
                args["registers per thread"] = row.value(kRegisters);
                if (std::int64_t sum = 0;
                    row.integer(kStatic) &&
                    !__builtin_add_overflow(*row.integer(kStatic), row.integer(kDynamic).value_or(0), &sum)) {
                  args["shared memory"] = sum;
                }
                if (row.integer(kGraph) > 0) args["graph id"] = row.value(kGraph);
                return std::string(string(row.integer(row.integer(kName) ? kName : kShortName)));
              });
  }

  void read_copies() {
    const auto take_size = [](const Statement& row, Event& event, Object& args) {
      event.bytes = row.integer(kOwn).value_or(kAbsent);
      args["bytes"] = row.value(kOwn);
    };
    read_work("MEMCPY", Role::memcpy, {"bytes", "copyKind"}, [&](const Statement& row, Event& event, Object& args) {
      take_size(row, event, args);
      const auto kind = static_cast<std::size_t>(row.integer(kOwn + 1).value_or(0));
      return fmt::format("[CUDA memcpy {}]", kCopyKinds[kind < std::size(kCopyKinds) ? kind : 0]);
    });
    read_work("MEMSET", Role::memset, {"bytes"}, [&](const Statement& row, Event& event, Object& args) {
      take_size(row, event, args);
      return "[CUDA memset]";
    });
  }

  void read_graphs() {
    read_work("GRAPH_TRACE", Role::graph, {"graphId"}, [](const Statement& row, Event&, Object& args) {
      args["graph id"] = row.value(kOwn);
      return fmt::format("Graph {}", row.text(kOwn));
    });
  }

  void read_calls() {
    for (Statement row = select("CUPTI_ACTIVITY_KIND_RUNTIME",
                                {"start", "end", "globalTid", "correlationId", "nameId", "returnValue"});
         row.step();) {
      Event event{
          .role = Role::api, .name = without_version(string(row.integer(4))), .id = row.integer(3).value_or(kAbsent)};
      if (!take_times(row, event)) continue;
      event.category = event.name.starts_with("cuda") ? "cuda_runtime" : "cuda_driver";
      event.track = thread_track(row.integer(2).value_or(0));
      writer_.add(event, Object{{"correlation", row.value(3)}, {"return value", row.value(5)}});
    }
  }

  void read_nvtx() {
    enum { kType = 2, kText, kTextId, kThread, kDomain };
    enum {
      kMark = 34,
      kPushPop = 59,
      kStartEnd,
      kImportedMark = 69,
      kImportedPushPop,
      kImportedStartEnd,
      kDomainName = 75
    };
    const std::vector<std::string> columns{"start", "end", "eventType", "text", "textId", "globalTid", "domainId"};
    const auto text_of = [&](const Statement& row) {
      return row.integer(kTextId) ? string(row.integer(kTextId)) : row.text(kText);
    };
    const auto domain_of = [](const Statement& row) {
      return std::pair(process_of(row.integer(kThread).value_or(0)), row.integer(kDomain));
    };

    std::map<std::pair<std::int64_t, std::optional<std::int64_t>>, std::string> domains;
    std::int64_t last = 0;
    for (Statement row = select("NVTX_EVENTS", columns); row.step();) {
      if (row.integer(kType) == kDomainName) domains[domain_of(row)] = text_of(row);
      last = std::max({last, row.integer(0).value_or(0), row.integer(1).value_or(0)});
    }

    for (Statement row = select("NVTX_EVENTS", columns); row.step();) {
      const std::int64_t type = row.integer(kType).value_or(0);
      const bool nests = type == kPushPop || type == kImportedPushPop;
      const bool floats = type == kStartEnd || type == kImportedStartEnd;
      Event event{.role = nests || floats ? Role::annotation : Role::none};
      if (!nests && !floats && type != kMark && type != kImportedMark) {
        writer_.count({"nsys_rows_not_read.NVTX_EVENTS"});
        continue;
      }
      if (!take_times(row, event)) continue;
      if (event.role == Role::annotation && !row.integer(1) && event.ts >= 0) {
        event.dur = last - event.ts;
        writer_.count(kOpenRanges);
      }
      const auto domain = domains.find(domain_of(row));
      const std::string name = (domain == domains.end() ? "" : domain->second + ":") + std::string(text_of(row));
      const std::int64_t global = row.integer(kThread).value_or(0);
      event.name = name;
      event.category = event.role == Role::annotation ? usual_category(Role::annotation) : "nvtx_mark";
      event.track = floats ? process_track(global, "NVTX") : thread_track(global);
      writer_.add(event, domain == domains.end() ? Object() : Object{{"domain", domain->second}});
    }
  }

  void read_other_slices() {
    constexpr std::pair<const char*, const char*> kTables[] = {
        {"OSRT_API", "osrt"},        {"CUBLAS_EVENTS", "cublas"},       {"CUDNN_EVENTS", "cudnn"},
        {"MPI_P2P_EVENTS", "mpi"},   {"MPI_COLLECTIVES_EVENTS", "mpi"}, {"MPI_START_WAIT_EVENTS", "mpi"},
        {"MPI_OTHER_EVENTS", "mpi"}, {"PROFILER_OVERHEAD", "overhead"}, {"CUPTI_ACTIVITY_KIND_OVERHEAD", "overhead"}};
    for (const auto& [table, category] : kTables) {
      for (Statement row = select(table, {"start", "end", "globalTid", "nameId", "textId"}); row.step();) {
        Event event{.name = string(row.integer(row.integer(3) ? 3 : 4)), .category = category};
        if (!take_times(row, event)) continue;
        event.track = thread_track(row.integer(2).value_or(0));
        writer_.add(event);
      }
    }

    constexpr const char* kWaits[] = {"Sync", "Event Sync", "Stream Wait Event", "Stream Sync", "Context Sync"};
    for (Statement row = select("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
                                {"start", "end", "globalPid", "syncType", "streamId", "correlationId"});
         row.step();) {
      const auto type = static_cast<std::size_t>(row.integer(3).value_or(0));
      Event event{.name = kWaits[type < std::size(kWaits) ? type : 0], .category = "cuda_sync"};
      if (!take_times(row, event)) continue;
      event.track = process_track(row.integer(2).value_or(0), "CUDA synchronisation");
      writer_.add(event, Object{{"stream", row.value(4)}, {"correlation", row.value(5)}});
    }
  }

  // The lowest byte of a typeId is the GPU.
  void read_metrics() {
    std::map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> tracks;
    const auto key_of = [](const Statement& row) {
      return std::pair(row.integer(0).value_or(0), row.integer(1).value_or(0));
    };
    for (Statement row = select("TARGET_INFO_GPU_METRICS", {"typeId", "metricId", "metricName"}); row.step();) {
      const std::string name = fmt::format("GPU {} {}", key_of(row).first & 0xFF, row.text(2));
      tracks[key_of(row)] = writer_.add_track({{"type", "counter"}, {"name", name}});
    }
    for (Statement row = select("GPU_METRICS", {"typeId", "metricId", "timestamp", "value"}); row.step();) {
      const auto track = tracks.find(key_of(row));
      const Json value = row.value(3);
      if (track == tracks.end() || !row.integer(2) || !value.is_number()) {
        writer_.count({"nsys_rows_not_read.GPU_METRICS"});
      } else {
        writer_.add({.kind = EventKind::counter,
                     .ts = *row.integer(2),
                     .track = track->second,
                     .value = value.to_number<double>()});
      }
    }
  }

  // An export lists every process of the machine. Only those with events are named.
  void read_names() {
    for (Statement row = select("PROCESSES", {"pid", "name"}); row.step();) {
      if (processes_.contains(row.integer(0).value_or(-1))) writer_.name_process(*row.integer(0), row.text(1));
    }
    for (Statement row = select("ThreadNames", {"globalTid", "nameId"}); row.step();) {
      const std::int64_t global = row.integer(0).value_or(-1);
      if (threads_.contains(global)) writer_.name_thread(pid_of(global), tid_of(global), string(row.integer(1)));
    }

    // Events have CUDA's number for a GPU, which CUDA_VISIBLE_DEVICES sets apart from the machine's.
    std::map<std::optional<std::int64_t>, std::string> gpus;
    for (Statement row = select("TARGET_INFO_GPU", {"id", "name"}); row.step();) {
      writer_.name_device(row.integer(0).value_or(0), gpus[row.integer(0)] = row.text(1));
    }
    for (Statement row = select("TARGET_INFO_CUDA_DEVICE", {"cudaId", "gpuId"}); row.step();) {
      writer_.name_device(row.integer(0).value_or(0), gpus[row.integer(1)]);
    }

    for (const char* table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
      for (Statement row = select(table, {"name", "value"}); row.step();) {
        if (row.text(0) == "EXPORT_SCHEMA_VERSION" || row.text(0) == "EXPORT_PRODUCT_VERSION")
          writer_.describe(row.text(0), row.value(1));
      }
    }
    for (Statement row = select("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}); row.step();) {
      writer_.describe("baseTimeNanoseconds", row.value(0));
    }
  }

  void count_the_rest() {
    for (Statement table(database_, "SELECT name FROM sqlite_master WHERE type = 'table'"); table.step();) {
      const std::string name(table.text(0));
      const auto has_time = [](const std::string& column) {
        return column == "start" || column == "timestamp" || column == "startedAt";
      };
      if (read_.contains(name) || std::ranges::none_of(database_.columns_of(name), has_time)) continue;
      Statement rows(database_, "SELECT count(*) FROM " + sqlite::quote(name));
      rows.step();
      writer_.count({"nsys_rows_not_read." + name}, static_cast<std::uint64_t>(rows.integer(0).value_or(0)));
    }
  }

  const Context& context_;
  sqlite::Database database_;
  TraceWriter writer_{context_, "Nsight Systems"};
  std::unordered_map<std::int64_t, std::string> strings_;
  std::set<std::string> read_;
  std::set<std::int64_t> processes_, threads_;
  std::map<std::pair<std::int64_t, std::string>, std::uint32_t> process_tracks_;
};

}  // namespace

Json read_export(const Context& context, const std::filesystem::path& path) { return Reader(context, path).read(); }

}  // namespace wafer::nsys
