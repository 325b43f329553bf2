#include "events.hpp"

#include <algorithm>
#include <charconv>

#include "decimal.hpp"

namespace wafer::chrome_json {
namespace {

using loose_json::decoded;
using loose_json::unquoted;

// The capitalised ones are Kineto's of 2020 to 2022. It says cuda_runtime on AMD too.
constexpr std::pair<std::string_view, Role> kRoles[] = {
    {"cpu_op", Role::op},         {"cuda_runtime", Role::api},
    {"kernel", Role::kernel},     {"cuda_driver", Role::api},
    {"gpu_memcpy", Role::memcpy}, {"gpu_memset", Role::memset},
    {"gpu_graph", Role::graph},   {"user_annotation", Role::annotation},
    {"Operator", Role::op},       {"gpu_user_annotation", Role::gpu_annotation},
    {"Runtime", Role::api},       {"Kernel", Role::kernel},
    {"Memcpy", Role::memcpy},     {"Memset", Role::memset}};

Role role_of(std::string_view category) {
  const auto* found = std::ranges::find(kRoles, category, &std::pair<std::string_view, Role>::first);
  return found == std::end(kRoles) ? Role::none : found->second;
}

std::int64_t nanoseconds(std::string_view microseconds, std::int64_t otherwise) {
  return input::scaled_decimal(unquoted(microseconds), 3).value_or(otherwise);
}

// A trace that has been through pandas has 5.0 for 5.
std::int64_t whole(std::string_view token) {
  return token.empty() ? kAbsent : input::scaled_decimal(unquoted(token), 0).value_or(kAbsent);
}

// An id may be any text, most often hexadecimal.
std::int64_t flow_id(std::string_view token) {
  const std::int64_t number = whole(token);
  return number != kAbsent ? number : static_cast<std::int64_t>(std::hash<std::string_view>()(unquoted(token)) >> 1);
}

bool is_one_of(char phase, std::string_view letters) { return std::ranges::find(letters, phase) != letters.end(); }

void add_details(const Fields& fields, Event& event) {
  event.id = whole(fields.correlation);
  event.device = whole(fields.device);
  event.stream = whole(fields.stream);
  event.bytes = whole(fields.bytes);
  // rocprof cuts "ts" and "dur" down to microseconds, and has the exact times here.
  if (const std::int64_t begin = whole(fields.begin_ns), end = whole(fields.end_ns); begin >= 0 && end >= 0) {
    event.ts = begin;
    event.dur = end - begin;
  }
}

void note(Events::Tally& tally, std::uint64_t offset) {
  if (tally.count++ == 0) tally.first = offset;
}

}  // namespace

[[gnu::flatten]] void Events::add(const Fields& fields) {
  const std::string_view letter = unquoted(fields.ph);
  const char phase = letter.size() == 1 && letter[0] > ' ' ? letter[0] : '\0';
  ++phases[static_cast<std::size_t>(phase)];
  if (!fields.has_members) return;  // JAX ends with {}, and rocprof starts with it

  Event event{.name = fields.name == "null" ? "" : decoded(fields.name, name_room_),
              .category = fields.cat == "null" ? "" : decoded(fields.cat, category_room_)};
  if (phase == 'M') return add_label(fields, event.name);
  if (!is_one_of(phase, "XfsiBEtCIRbenSTF")) return note(unsupported, fields.offset);

  event.ts = nanoseconds(fields.ts, kAbsent);
  if (event.ts == kAbsent) return note(without_time, fields.offset);
  if (phase == 's' || phase == 't' || phase == 'f') return add_flow(fields, event, phase);
  phase == 'C' ? add_counters(fields, event) : add_slice(fields, event, phase);
}

void Events::add_slice(const Fields& fields, Event& event, char phase) {
  if (phase == 'B' || phase == 'b' || phase == 'S') event.kind = EventKind::begin;
  if (phase == 'E' || phase == 'e' || phase == 'F') event.kind = EventKind::end;
  if (phase == 'X' || phase == 'B') {
    event.role = role_of(event.category);
    event.dur = nanoseconds(fields.dur, kAbsent);
    if (event.dur == kAbsent && phase == 'X') note(without_duration, fields.offset);
    if (event.dur == kAbsent) event.dur = -1;
    if (event.role != Role::op && event.category != "python_function") add_details(fields, event);
  }

  const std::string_view scope = phase == 'i' || phase == 'I' ? unquoted(fields.s) : "";
  if (phase != 'X' && is_one_of(phase, "benSTF")) {
    event.track =
        track(TrackKind::async, fields, event.category, fields.id2.empty() ? unquoted(fields.id) : fields.id2);
  } else {
    event.track = track(scope == "g"   ? TrackKind::global
                        : scope == "p" ? TrackKind::process
                                       : TrackKind::thread,
                        fields);
  }
  const bool has_args = fields.args.size() > 2 && fields.args.front() == '{';
  batch.add(event, fields.args_offset, has_args ? fields.args.size() : 0);

  if (fields.bind_id.empty() || event.kind == EventKind::end) return;
  const bool arrives = fields.flow_in == "true";
  const bool leaves = fields.flow_out == "true";
  const EventKind kind = arrives && leaves ? EventKind::flow_step
                         : leaves          ? EventKind::flow_start
                                           : EventKind::flow_end;
  if (arrives || leaves) {
    batch.add(
        {.kind = kind, .bind = Bind::last_sent, .ts = event.ts, .track = event.track, .id = flow_id(fields.bind_id)});
  }
}

void Events::add_flow(const Fields& fields, Event& event, char phase) {
  event.kind = phase == 's' ? EventKind::flow_start : phase == 't' ? EventKind::flow_step : EventKind::flow_end;
  if (phase == 'f' && unquoted(fields.bp) != "e") event.bind = Bind::next;
  // rocprof's flows have only the microsecond in which their slices begin.
  if (event.category == "DataFlow" && event.name == "dep") event.ts = std::min(event.ts, INT64_MAX - 999) + 999;
  event.id = flow_id(fields.id2.empty() ? fields.id : fields.id2);
  event.track = track(TrackKind::thread, fields);
  batch.add(event, 0, 0);
}

// Each argument is a counter of its own.
[[gnu::noinline]] void Events::add_counters(const Fields& fields, Event& event) {
  std::string prefix = std::string(std::exchange(event.name, {})) + " ";
  if (!fields.id.empty()) prefix.append("id: ").append(unquoted(fields.id)).append(" ");
  event.kind = EventKind::counter;
  const std::size_t before = batch.size();
  if (loose_json::Cursor cursor(fields.args); fields.args.starts_with('{')) {
    cursor.members([&](std::string_view key) {
      const auto value = input::real_number(unquoted(cursor.token()));
      if (!value) return;
      event.value = *value;
      event.track = track(TrackKind::counter, fields, prefix + std::string(decoded(key, name_room_)));
      batch.add(event, 0, 0);
    });
  }
  if (batch.size() == before) note(unsupported, fields.offset);
}

[[gnu::noinline]] void Events::add_label(const Fields& fields, std::string_view what) {
  if (!fields.args.starts_with('{') || (what != "process_name" && what != "thread_name" && what != "process_labels"))
    return;
  const Json args = loose_json::Cursor(fields.args).value();
  const Json& said = member(args, what == "process_labels" ? "labels" : "name");
  if (said.is_null()) return;
  if (const Json& owner = member(args, "overflow_of"); !owner.is_null()) {
    return labels.push_back(
        {"overflow_of", std::string(unquoted(fields.pid)), std::string(unquoted(fields.tid)), plain(owner)});
  }
  labels.push_back(
      {std::string(what), std::string(unquoted(fields.pid)), std::string(unquoted(fields.tid)), plain(said)});
}

std::uint32_t Events::track(TrackKind kind, const Fields& fields, std::string_view name, std::string_view id) {
  const bool is_thread = kind == TrackKind::thread;
  if (is_thread && last_thread_ != 0 && fields.tid == last_tid_ && fields.pid == last_pid_) return last_thread_;

  key_.assign(1, static_cast<char>(kind));
  const std::string_view pid = kind == TrackKind::global ? "" : unquoted(fields.pid);
  for (const std::string_view part : {pid, is_thread ? unquoted(fields.tid) : name, id}) key_.append(part) += '\0';
  const std::uint32_t number = track_keys.intern(key_);
  if (is_thread) {
    last_pid_ = fields.pid;
    last_tid_ = fields.tid;
    last_thread_ = number;
  }
  return number;
}

void Events::clear() {
  batch.clear();
  track_keys.clear();
  labels.clear();
  phases = {};
  without_time = without_duration = unsupported = {};
  last_thread_ = 0;
}

}  // namespace wafer::chrome_json
