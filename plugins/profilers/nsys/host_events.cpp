#include <algorithm>

#include "source.hpp"

namespace wafer::nsys {
namespace {

constexpr Stat kOpenRanges{"nsys_open_ranges", "error", "NVTX ranges never end, and last until the last NVTX event"};

// `nsys stats` cuts only versions of four digits, such as _v7000. The same names make the two comparable.
std::string_view without_version(std::string_view name) {
  const std::size_t at = name.size() - std::min<std::size_t>(name.size(), 6);
  const bool has_one =
      name.size() > 6 && name.substr(at).starts_with("_v") && name.find_first_not_of("0123456789", at + 2) == name.npos;
  return has_one ? name.substr(0, at) : name;
}

void read_calls(Source& source) {
  for (Statement row = source.select("CUPTI_ACTIVITY_KIND_RUNTIME",
                                     {"start", "end", "globalTid", "correlationId", "nameId", "returnValue"});
       row.step();) {
    Event event{.role = Role::api,
                .name = without_version(source.string(row.integer(4))),
                .id = row.integer(3).value_or(kAbsent)};
    if (!source.take_times(row, event)) continue;
    event.category = event.name.starts_with("cuda") ? "cuda_runtime" : "cuda_driver";
    event.track = source.thread_track(row.integer(2).value_or(0));
    source.writer().add(event, Object{{"correlation", row.value(3)}, {"return value", row.value(5)}});
  }
}

void read_nvtx(Source& source) {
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
    return row.integer(kTextId) ? source.string(row.integer(kTextId)) : row.text(kText);
  };
  const auto domain_of = [](const Statement& row) {
    return std::pair(process_of(row.integer(kThread).value_or(0)), row.integer(kDomain));
  };

  std::map<std::pair<std::int64_t, std::optional<std::int64_t>>, std::string> domains;
  std::int64_t last = 0;
  for (Statement row = source.select("NVTX_EVENTS", columns); row.step();) {
    if (row.integer(kType) == kDomainName) domains[domain_of(row)] = text_of(row);
    last = std::max({last, row.integer(0).value_or(0), row.integer(1).value_or(0)});
  }

  for (Statement row = source.select("NVTX_EVENTS", columns); row.step();) {
    const std::int64_t type = row.integer(kType).value_or(0);
    const bool nests = type == kPushPop || type == kImportedPushPop;
    const bool floats = type == kStartEnd || type == kImportedStartEnd;
    Event event{.role = nests || floats ? Role::annotation : Role::none};
    if (!nests && !floats && type != kMark && type != kImportedMark) {
      source.writer().count({"nsys_rows_not_read.NVTX_EVENTS"});
      continue;
    }
    if (!source.take_times(row, event)) continue;
    if (event.role == Role::annotation && !row.integer(1) && event.ts >= 0) {
      event.dur = last - event.ts;
      source.writer().count(kOpenRanges);
    }
    const auto domain = domains.find(domain_of(row));
    const std::string name = (domain == domains.end() ? "" : domain->second + ":") + std::string(text_of(row));
    const std::int64_t global = row.integer(kThread).value_or(0);
    event.name = name;
    if (event.role == Role::none) event.category = "nvtx_mark";
    event.track = floats ? source.process_track(global, "NVTX") : source.thread_track(global);
    source.writer().add(event, domain == domains.end() ? Object() : Object{{"domain", domain->second}});
  }
}

void read_other_slices(Source& source) {
  constexpr std::pair<const char*, const char*> kTables[] = {
      {"OSRT_API", "osrt"},        {"CUBLAS_EVENTS", "cublas"},       {"CUDNN_EVENTS", "cudnn"},
      {"MPI_P2P_EVENTS", "mpi"},   {"MPI_COLLECTIVES_EVENTS", "mpi"}, {"MPI_START_WAIT_EVENTS", "mpi"},
      {"MPI_OTHER_EVENTS", "mpi"}, {"PROFILER_OVERHEAD", "overhead"}, {"CUPTI_ACTIVITY_KIND_OVERHEAD", "overhead"}};
  for (const auto& [table, category] : kTables) {
    for (Statement row = source.select(table, {"start", "end", "globalTid", "nameId", "textId"}); row.step();) {
      Event event{.name = source.string(row.integer(row.integer(3) ? 3 : 4)), .category = category};
      if (!source.take_times(row, event)) continue;
      event.track = source.thread_track(row.integer(2).value_or(0));
      source.writer().add(event);
    }
  }

  constexpr const char* kWaits[] = {"Sync", "Event Sync", "Stream Wait Event", "Stream Sync", "Context Sync"};
  for (Statement row = source.select("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
                                     {"start", "end", "globalPid", "syncType", "streamId", "correlationId"});
       row.step();) {
    const auto type = static_cast<std::size_t>(row.integer(3).value_or(0));
    Event event{.name = kWaits[type < std::size(kWaits) ? type : 0], .category = "cuda_sync"};
    if (!source.take_times(row, event)) continue;
    event.track = source.process_track(row.integer(2).value_or(0), "CUDA synchronisation");
    source.writer().add(event, Object{{"stream", row.value(4)}, {"correlation", row.value(5)}});
  }
}

}  // namespace

void read_host_events(Source& source) {
  read_calls(source);
  read_nvtx(source);
  read_other_slices(source);
}

}  // namespace wafer::nsys
