#include <fmt/format.h>

#include "source.hpp"

namespace wafer::nsys {
namespace {

// By copyKind, as nsys names them.
constexpr const char* kCopyKinds[] = {
    "Unknown",        "Host-to-Device",         "Device-to-Host",         "Host-to-Array",           "Array-to-Host",
    "Array-to-Array", "Array-to-Device",        "Device-to-Array",        "Device-to-Device",        "Host-to-Host",
    "Peer-to-Peer",   "Unified Host-to-Device", "Unified Device-to-Host", "Unified Device-to-Device"};

// The columns that read_work() selects before its caller's.
enum { kStart, kEnd, kDevice, kStream, kCorrelation, kProcess, kGraphNode, kOwn };

template <typename Describe>
void read_work(Source& source, const char* kind, Role role, const std::vector<std::string>& own, Describe describe) {
  std::vector<std::string> columns{"start", "end", "deviceId", "streamId", "correlationId", "globalPid", "graphNodeId"};
  columns.insert(columns.end(), own.begin(), own.end());
  for (Statement row = source.select(fmt::format("CUPTI_ACTIVITY_KIND_{}", kind), columns); row.step();) {
    Event event{.role = role,
                .id = row.integer(kCorrelation).value_or(kAbsent),
                .device = row.integer(kDevice).value_or(kAbsent),
                .stream = row.integer(kStream).value_or(kAbsent)};
    if (!source.take_times(row, event)) continue;
    const std::int64_t global = row.integer(kProcess).value_or(0);
    event.track = source.writer().gpu_track(event.device, event.stream, process_of(global));
    Object args{{"device", row.value(kDevice)},
                {"stream", row.value(kStream)},
                {"correlation", row.value(kCorrelation)},
                {"pid", pid_of(global)}};
    if (row.integer(kGraphNode) > 0) args["graph node id"] = row.value(kGraphNode);
    const std::string name = describe(row, event, args);
    event.name = name;
    source.writer().add(event, args);
  }
}

void read_kernels(Source& source) {
  enum { kName = kOwn, kShortName, kGrid, kBlock = kGrid + 3, kRegisters = kBlock + 3, kStatic, kDynamic, kGraph };
  read_work(source, "KERNEL", Role::kernel,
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
              return std::string(source.string(row.integer(row.integer(kName) ? kName : kShortName)));
            });
}

void read_copies(Source& source) {
  const auto take_size = [](const Statement& row, Event& event, Object& args) {
    event.bytes = row.integer(kOwn).value_or(kAbsent);
    args["bytes"] = row.value(kOwn);
  };
  read_work(source, "MEMCPY", Role::memcpy, {"bytes", "copyKind"},
            [&](const Statement& row, Event& event, Object& args) {
              take_size(row, event, args);
              const auto kind = static_cast<std::size_t>(row.integer(kOwn + 1).value_or(0));
              return fmt::format("[CUDA memcpy {}]", kCopyKinds[kind < std::size(kCopyKinds) ? kind : 0]);
            });
  read_work(source, "MEMSET", Role::memset, {"bytes"}, [&](const Statement& row, Event& event, Object& args) {
    take_size(row, event, args);
    return "[CUDA memset]";
  });
}

void read_graphs(Source& source) {
  read_work(source, "GRAPH_TRACE", Role::graph, {"graphId"}, [](const Statement& row, Event&, Object& args) {
    args["graph id"] = row.value(kOwn);
    return fmt::format("Graph {}", row.text(kOwn));
  });
}

}  // namespace

void read_gpu_work(Source& source) {
  read_kernels(source);
  read_copies(source);
  read_graphs(source);
}

}  // namespace wafer::nsys
