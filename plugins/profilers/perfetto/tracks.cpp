#include "tracks.hpp"

#include "decimal.hpp"
#include "wire.hpp"

namespace wafer::perfetto {
namespace {

// It also ends a circle of parents.
constexpr int kMaxAncestors = 64;

}  // namespace

Tracks::Track& Tracks::by_uuid(std::uint64_t uuid) {
  const auto [entry, is_new] = tracks_.try_emplace(uuid);
  if (is_new) entry->second.number = writer_.add_track({});
  return entry->second;
}

Tracks::Track& Tracks::of_thread(std::int64_t pid, std::int64_t tid) {
  const auto [entry, is_new] = threads_.try_emplace({pid, tid});
  if (is_new) entry->second.number = writer_.thread_track(pid, tid);
  return entry->second;
}

void Tracks::describe_track(std::string_view descriptor) {
  enum { kUuid = 1, kName, kProcess, kThread, kParent, kCounter = 8, kStaticName = 10, kAtraceName = 13 };
  std::uint64_t uuid = 0;
  for (Message message(descriptor); message.next();) {
    const std::uint32_t field = message.field();
    if (field == kUuid) uuid = message.number();
  }
  Track& track = by_uuid(uuid);
  for (Message message(descriptor); message.next();) {
    const std::uint32_t field = message.field();
    if (field == kName || field == kStaticName || field == kAtraceName) track.name = message.bytes();
    if (field == kParent) track.parent = message.number();
    if (field == kProcess) track.pid = describe_process(message.bytes());
    if (field == kCounter) describe_counter(track, message.bytes());
    if (field == kThread) {
      const Thread thread = describe_thread(message.bytes());
      track.pid = thread.pid;
      track.tid = thread.tid;
    }
  }
}

void Tracks::describe_counter(Track& track, std::string_view descriptor) {
  enum { kType = 1, kUnit = 3, kMultiplier, kIsIncremental, kUnitName };
  constexpr const char* kTypes[] = {"", "thread_time", "thread_instruction_count"};
  constexpr const char* kUnits[] = {"", "ns", "count", "bytes"};
  track.is_counter = true;
  for (Message message(descriptor); message.next();) {
    const std::uint32_t field = message.field();
    if (field == kType && message.number() < std::size(kTypes) && track.name.empty())
      track.name = kTypes[message.number()];
    if (field == kUnit && message.number() < std::size(kUnits)) track.unit = kUnits[message.number()];
    if (field == kUnitName) track.unit = message.bytes();
    if (field == kMultiplier && message.number() != 0) track.multiplier = static_cast<double>(message.integer());
    if (field == kIsIncremental) track.is_incremental = message.number() != 0;
  }
}

Tracks::Thread Tracks::describe_thread(std::string_view descriptor) {
  enum { kPid = 1, kTid, kName = 5, kReferenceTime };
  Thread thread;
  std::string_view name;
  for (Message message(descriptor); message.next();) {
    const std::uint32_t field = message.field();
    if (field == kPid) thread.pid = message.integer();
    if (field == kTid) thread.tid = message.integer();
    if (field == kName) name = message.bytes();
    if (field == kReferenceTime) thread.reference_us = message.integer();
  }
  if (!name.empty()) thread_names_[{thread.pid, thread.tid}] = name;
  return thread;
}

// Of a command line only the program is kept, since its arguments may hold a secret.
std::int64_t Tracks::describe_process(std::string_view descriptor) {
  enum { kPid = 1, kCommandLine, kName = 6 };
  std::int64_t pid = 0;
  std::string_view name;
  for (Message message(descriptor); message.next();) {
    const std::uint32_t field = message.field();
    if (field == kPid) pid = message.integer();
    if (field == kName || (field == kCommandLine && name.empty())) name = message.bytes();
  }
  if (!name.empty()) process_names_[pid] = name;
  return pid;
}

void Tracks::publish(const Track& track) {
  const auto parent_of = [&](const Track& child) {
    const auto found = child.parent == 0 ? tracks_.end() : tracks_.find(child.parent);
    return found == tracks_.end() ? nullptr : &found->second;
  };
  const Track* owner = &track;
  for (int steps = 0; !owner->pid && parent_of(*owner) && steps < kMaxAncestors; ++steps) owner = parent_of(*owner);

  Object& description = writer_.track(track.number);
  description = {{"type", track.is_counter ? "counter"
                          : owner->tid     ? "thread"
                                           : "process"},
                 {"name", track.name},
                 {"unit", track.unit}};
  if (owner->pid) description["pid"] = *owner->pid;
  if (owner->tid) description["tid"] = *owner->tid;
  if (parent_of(track)) description["parent"] = parent_of(track)->number;
  // ROCm's tracks have names such as "GPU Kernel Dispatch [2] Queue 1" and "COMPUTE AGENT [2] QUEUE [0]".
  const std::size_t bracket = track.name.starts_with("STREAM") ? std::string::npos : track.name.find('[');
  if (bracket == std::string::npos) return;
  if (const auto device = input::number_within(track.name.substr(bracket))) description["device"] = *device;
}

void Tracks::finish() {
  for (const auto& entry : tracks_) publish(entry.second);
  for (const auto& [pid, name] : process_names_) writer_.name_process(pid, name);
  for (const auto& [thread, name] : thread_names_) writer_.name_thread(thread.first, thread.second, name);
}

}  // namespace wafer::perfetto
