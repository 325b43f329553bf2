#include "tracks.hpp"

#include <algorithm>

#include "decimal.hpp"

namespace wafer::chrome_json {
namespace {

Array by_prefix(std::initializer_list<std::pair<std::string_view, Role>> rules) {
  Array list;
  for (const auto& [prefix, role] : rules) list.push_back(Object{{"prefix", prefix}, {"role", name_of(role)}});
  return list;
}

std::optional<std::int64_t> as_number(std::string_view id) {
  return input::whole_number(id.substr(0, id.size() - (id.ends_with(".0") ? 2 : 0)));
}

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// Adds what the names of a thread and its process say of its slices.
void classify(Object& track, std::string_view process, std::string_view thread) {
  if (const std::size_t at = process.find("/device:GPU:"); at != std::string_view::npos) {
    // Beside its streams, JAX has threads such as "XLA Ops" that show the same time again.
    if (!thread.starts_with("Stream #")) return;
    track["device"] = input::number_within(process.substr(at)).value_or(0);
    track["stream"] = input::number_within(thread).value_or(0);
    track["roles"] = by_prefix({{"Memcpy", Role::memcpy}, {"Memset", Role::memset}, {"", Role::kernel}});
  } else if (has(process, "/host:CPU")) {
    track["role_if_correlated"] = name_of(Role::api);
  } else if (process.starts_with("GPU") && input::whole_number(process.substr(3))) {
    track["device"] = *input::whole_number(process.substr(3));
    track["roles"] = by_prefix({{"CopyHostTo", Role::memcpy},
                                {"CopyDeviceTo", Role::memcpy},
                                {"FillBuffer", Role::memset},
                                {"<barrier packet>", Role::none},
                                {"", Role::kernel}});
  } else if (process == "COPY") {
    track.erase("device");
    track["roles"] = by_prefix({{"FillBuffer", Role::memset}, {"", Role::memcpy}});
  } else if (process == "CPU HIP API" || process == "CPU HSA API") {
    track["roles"] = by_prefix({{"", Role::api}});
  } else if (process == "Markers and Ranges") {
    track["roles"] = by_prefix({{"", Role::annotation}});
  }
}

}  // namespace

// Kineto has written one thread's id both as a number and as a string.
std::int64_t Tracks::number_of(std::string_view id) {
  if (const auto number = as_number(id.empty() ? "0" : id)) return *number;
  return made_up_.try_emplace(std::string(id), TraceWriter::kMadeUpIds + std::ssize(made_up_)).first->second;
}

std::int64_t Tracks::process(std::string_view pid) {
  const std::int64_t number = number_of(pid);
  process_names_.try_emplace(number, as_number(pid) ? "" : pid);
  return number;
}

Tracks::Thread Tracks::thread(std::string_view pid, std::string_view tid) {
  Thread both{process(pid), number_of(tid)};
  if (const auto owner = overflows_.find(both); owner != overflows_.end()) both.second = owner->second;
  thread_names_.try_emplace(both, as_number(tid) ? "" : tid);
  return both;
}

std::uint32_t Tracks::add(std::string_view key) {
  const auto kind = static_cast<TrackKind>(key.front());
  const std::string_view pid = key.substr(1, key.find('\0') - 1);
  key.remove_prefix(pid.size() + 2);
  const std::string_view name = key.substr(0, key.find('\0'));
  if (kind == TrackKind::global) return writer_.add_track({{"type", "global"}});
  if (kind != TrackKind::thread) {
    return writer_.add_track({{"type", kind == TrackKind::counter ? "counter" : "process"},
                              {"pid", process(pid)},
                              {"name", text_or_null(std::string(name))}});
  }

  const Thread both = thread(pid, name);
  const std::uint32_t number = thread_tracks_[both] = writer_.thread_track(both.first, both.second);
  // For Kineto's GPU work that has no arguments.
  if (const auto device = input::number_within(pid)) writer_.track(number)["device"] = *device;
  if (const auto stream = input::number_within(name)) writer_.track(number)["stream"] = *stream;
  return number;
}

void Tracks::adopt(Events& events) {
  for (const auto& [what, pid, tid, said] : events.labels) {
    if (what == "overflow_of") {
      overflows_[{number_of(pid), number_of(tid)}] = number_of(said);
    } else if (what == "thread_name") {
      thread_names_[thread(pid, tid)] = said;
    } else {
      (what == "process_name" ? process_names_ : process_labels_)[process(pid)] = said;
    }
  }

  std::vector<std::uint32_t> numbers(events.track_keys.size());
  for (std::uint32_t local = 1; local < numbers.size(); ++local) {
    const auto [entry, is_new] = by_key_.try_emplace(std::string(events.track_keys[local]));
    if (is_new) entry->second = add(entry->first);
    numbers[local] = entry->second;
  }
  for (std::uint32_t& track : events.batch.tracks()) track = numbers[track];
}

void Tracks::finish() {
  for (const auto& [pid, name] : process_names_) writer_.name_process(pid, name, process_labels_[pid]);
  for (const auto& [both, name] : thread_names_) writer_.name_thread(both.first, both.second, name);
  for (const auto& [both, number] : thread_tracks_) {
    classify(writer_.track(number), process_names_[both.first], thread_names_[both]);
  }
}

}  // namespace wafer::chrome_json
