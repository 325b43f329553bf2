#include "records.hpp"

#include <algorithm>

#include <wafer/strings.hpp>

namespace wafer::rocprof_sdk {
namespace {

constexpr Stat kWithoutTime{"rocprof_no_timestamp", "data_loss", "records were left out for want of a time"};
constexpr Stat kUntimed{"rocprof_untimed_dispatches", "error",
                        "dispatches have counters but no times, as before ROCm 6.3"};
constexpr Stat kOnlyCounted{"rocprof_counter_dispatches"};

bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

}  // namespace

void add_known(Object& args, std::string_view key, std::int64_t value) {
  if (value != kAbsent) args[key] = value;
}

void add_sizes(Object& args, const std::array<std::int64_t, 3>& items, const std::array<std::int64_t, 3>& block) {
  if (std::ranges::min(items) <= 0 || std::ranges::min(block) <= 0) return;
  const auto blocks = [&](std::size_t i) { return (items[i] - 1) / block[i] + 1; };
  args["grid"] = Array{blocks(0), blocks(1), blocks(2)};
  args["block"] = Array(block.begin(), block.end());
  args["work items"] = Array(items.begin(), items.end());
}

void Records::add(Record& record, Event event) {
  if (record.start < 0) return writer_.count(kWithoutTime);
  event.name = record.name;
  event.ts = record.start;
  event.dur = record.end < 0 ? -1 : record.end - record.start;
  event.id = record.correlation;
  add_known(record.args, "correlation", record.correlation);
  writer_.add(event, record.args);
}

// Older versions record no stream, and a queue is the nearest thing.
void Records::add_work(Record& record, Event event) {
  event.device = record.device;
  event.stream = record.stream != kAbsent ? record.stream : record.queue;
  event.track = writer_.gpu_track(event.device, event.stream, record.scope);
  add_known(record.args, "device", event.device);
  add_known(record.args, "stream", event.stream);
  add_known(record.args, "queue", record.queue);
  add_known(record.args, "bytes", event.bytes);
  add(record, event);
}

void Records::add_kernel(Record record) {
  has_kernels_ = true;
  add_work(record, {.role = Role::kernel});
}

void Records::add_copy(Record record, std::int64_t bytes) { add_work(record, {.role = Role::memcpy, .bytes = bytes}); }

void Records::add_call(Record record, std::string_view domain) {
  const std::string category = lowered(domain);
  const Role role = has(category, "marker") ? Role::annotation : has(category, "_api") ? Role::api : Role::none;
  if (role != Role::none) record.args["domain"] = domain;
  const std::int64_t pid = record.pid == kAbsent ? 0 : record.pid;
  add(record, {.role = role,
               .track = writer_.thread_track(pid, record.tid == kAbsent ? pid : record.tid, record.scope),
               .category = role == Role::none ? category : std::string_view()});
}

// With no times, a dispatch's number stands for its start, which keeps their order.
void Records::add_counter(const Record& kernel, std::int64_t dispatch, std::string_view counter, double value) {
  const auto [known, is_first] = counted_.try_emplace({kernel.scope, dispatch}, kernel);
  if (is_first && kernel.start < 0) {
    known->second.start = std::max<std::int64_t>(dispatch, 0);
    writer_.count(kUntimed);
  }
  const auto [track, is_new] = counter_tracks_.try_emplace({kernel.device, std::string(counter)});
  if (is_new) track->second = writer_.add_track({{"type", "counter"}, {"name", counter}});
  writer_.add({.kind = EventKind::counter, .ts = known->second.start, .track = track->second, .value = value});
}

Json Records::finish() {
  writer_.count(kOnlyCounted, counted_.size());
  if (!has_kernels_) {
    for (auto& entry : counted_) add_kernel(std::move(entry.second));
  }
  return writer_.finish();
}

}  // namespace wafer::rocprof_sdk
