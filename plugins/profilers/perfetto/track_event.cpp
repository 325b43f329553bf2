#include "track_event.hpp"

#include <algorithm>

#include "annotations.hpp"
#include "decimal.hpp"
#include "wire.hpp"

namespace wafer::perfetto {
namespace {

constexpr Stat kUnsupported{"perfetto_unsupported_event", "data_loss",
                            "events of a kind that is not read were left out"};
constexpr Stat kWithoutTime{"perfetto_no_timestamp", "data_loss", "events were left out for want of a time"};

enum class Type { unspecified, begin, end, instant, counter, complete };

struct TrackEvent {
  Type type = Type::unspecified;
  std::string_view name;
  std::string category;
  std::optional<std::uint64_t> track;
  std::optional<std::int64_t> time_us;
  std::int64_t dur_us = 0;
  double value = 0;
  std::vector<std::uint64_t> extra_tracks, extra_values, extra_real_tracks, extra_reals, flows, ending_flows;
  Object args;
};

// Chrome's phases, of which those for one thread are read.
void read_legacy(std::string_view bytes, const Sequence& sequence, TrackEvent& event) {
  enum { kNameIid = 1, kPhase, kDuration };
  constexpr std::pair<char, Type> kPhases[] = {{'B', Type::begin},   {'E', Type::end},     {'X', Type::complete},
                                               {'i', Type::instant}, {'I', Type::instant}, {'R', Type::instant}};
  for (Message message(bytes); message.next();) {
    const std::uint32_t field = message.field();
    if (field == kNameIid) event.name = sequence.names[message.number()];
    if (field == kDuration) event.dur_us = message.integer();
    for (const auto& [letter, type] : kPhases) {
      if (field == kPhase && message.integer() == letter) event.type = type;
    }
  }
}

TrackEvent read_event(std::string_view bytes, Sequence& sequence) {
  TrackEvent event;
  std::vector<std::uint64_t> category_iids;
  const auto add_category = [&](std::string_view name) {
    event.category.append(event.category.empty() ? "" : ",") += name;
  };
  for (Message message(bytes); message.next();) {
    const std::uint32_t field = message.field();
    enum {
      kTimeDelta = 1,
      kCategoryIids = 3,
      kAnnotation,
      kLegacy = 6,
      kType = 9,
      kNameIid,
      kTrack,
      kExtraValues,
      kTimeAbsolute = 16
    };
    enum { kCategory = 22, kName, kValue = 30, kExtraTracks, kOldFlows = 36, kOldEndingFlows = 42 };
    enum { kRealValue = 44, kExtraRealTracks, kExtraReals, kFlows, kEndingFlows };
    if (field == kTimeDelta) event.time_us = sequence.thread_time_us = plus(sequence.thread_time_us, message.integer());
    if (field == kTimeAbsolute) event.time_us = message.integer();
    if (field == kCategoryIids) message.append_to(category_iids);
    if (field == kCategory) add_category(message.bytes());
    if (field == kAnnotation) add_annotation(event.args, message.bytes(), sequence);
    if (field == kLegacy) read_legacy(message.bytes(), sequence, event);
    if (field == kType && message.number() >= 1 && message.number() <= 4)
      event.type = static_cast<Type>(message.number());
    if (field == kNameIid) event.name = sequence.names[message.number()];
    if (field == kName) event.name = message.bytes();
    if (field == kTrack) event.track = message.number();
    if (field == kValue) event.value = static_cast<double>(message.integer());
    if (field == kRealValue) event.value = message.real();
    if (field == kExtraTracks) message.append_to(event.extra_tracks);
    if (field == kExtraValues) message.append_to(event.extra_values);
    if (field == kExtraRealTracks) message.append_to(event.extra_real_tracks);
    if (field == kExtraReals) message.append_to(event.extra_reals, true);
    if (field == kFlows || field == kOldFlows) message.append_to(event.flows, field == kFlows);
    if (field == kEndingFlows || field == kOldEndingFlows) message.append_to(event.ending_flows, field == kEndingFlows);
  }
  for (const std::uint64_t iid : category_iids) add_category(sequence.categories[iid]);
  return event;
}

// rocprof-systems puts rocm_ before rocprofv3's categories, and says hip_stream for all work when it groups by stream.
Role role_of(std::string_view category, std::string_view name) {
  if (category.starts_with("rocm_")) category.remove_prefix(5);
  if (category == "hip_stream") return name.starts_with("MEMORY_COPY") ? Role::memcpy : Role::kernel;
  if (category == "kernel_dispatch") return Role::kernel;
  if (category == "memory_copy") return Role::memcpy;
  if (category == "marker_api" || category == "roctx") return Role::annotation;
  if (category == "hip_api" || category == "hsa_api" || category == "rccl_api" || category == "cuda_driver")
    return Role::api;
  for (std::size_t i = 1; i < std::size(kRoleNames); ++i) {
    if (category == usual_category(static_cast<Role>(i))) return static_cast<Role>(i);
  }
  return Role::none;
}

// The first of these arguments that has a number. rocprofv3 writes an agent as "Agent-2".
std::int64_t number_in(const Object& args, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const Json* value = args.if_contains(key);
    if (value && value->is_int64()) return value->get_int64();
    if (value && value->is_string()) return input::number_within(value->get_string()).value_or(kAbsent);
  }
  return kAbsent;
}

void add_slice(const TrackEvent& found, std::int64_t ts, Tracks::Track& track, TraceWriter& writer) {
  Event event{.ts = ts,
              .dur = times(found.dur_us, 1000),
              .track = track.number,
              .name = found.name,
              .category = found.category};
  if (found.type == Type::end) {
    const bool was_whole = !track.open.empty() && track.open.back();
    if (!track.open.empty()) track.open.pop_back();
    if (!was_whole) writer.add({.kind = EventKind::end, .ts = ts, .track = track.number}, found.args);
    return;
  }

  event.role = role_of(found.category, found.name);
  if (event.role != Role::none) {
    event.id = number_in(found.args, {"corr_id", "correlation"});
    event.device =
        number_in(found.args, {"agent", "device", found.name.ends_with("TO_HOST") ? "src_agent" : "dst_agent"});
    event.stream = number_in(found.args, {"stream_ID", "stream_id", "stream", "queue"});
    event.bytes = number_in(found.args, {"copy_bytes", "bytes"});
  }
  if (found.type == Type::begin) {
    // rocprofv3 moves the ends of kernels that overlap, so that they nest, and keeps the true times in the arguments.
    const std::int64_t begin = number_in(found.args, {"begin_ns"});
    const std::int64_t end = number_in(found.args, {"end_ns"});
    const bool is_whole = event.role != Role::none && begin >= 0 && end >= begin;
    track.open.push_back(is_whole);
    event.kind = is_whole ? EventKind::slice : EventKind::begin;
    if (is_whole) event.dur = end - begin;
  }
  writer.add(event, found.args);
}

}  // namespace

void add_track_event(std::string_view bytes, const Moment& moment, Sequence& sequence, Tracks& tracks,
                     TraceWriter& writer) {
  const TrackEvent found = read_event(bytes, sequence);
  if (!moment.ns && !found.time_us) return writer.count(kWithoutTime);
  if (found.type == Type::unspecified) return writer.count(kUnsupported);
  const std::int64_t ts = found.time_us ? times(*found.time_us, 1000) : moment.convert(*moment.ns);

  const auto add_sample = [&](std::uint64_t uuid, double value) {
    Tracks::Track& counter = tracks.by_uuid(uuid);
    counter.is_counter = true;
    value *= counter.multiplier;
    if (counter.is_incremental) value = sequence.counters[uuid] += value;
    writer.add({.kind = EventKind::counter, .ts = ts, .track = counter.number, .value = value});
  };
  const std::uint64_t uuid = found.track.value_or(sequence.track);
  if (found.type == Type::counter) return add_sample(uuid, found.value);

  const bool is_on_thread = uuid == 0 && !found.track && sequence.thread;
  Tracks::Track& track =
      is_on_thread ? tracks.of_thread(sequence.thread->first, sequence.thread->second) : tracks.by_uuid(uuid);
  add_slice(found, ts, track, writer);
  const Bind bind = found.type == Type::end ? Bind::enclosing : Bind::last_sent;
  for (const auto& [ids, kind] :
       {std::pair(&found.flows, EventKind::flow_step), {&found.ending_flows, EventKind::flow_end}}) {
    for (const std::uint64_t id : *ids) {
      writer.add({.kind = kind, .bind = bind, .ts = ts, .track = track.number, .id = static_cast<std::int64_t>(id)});
    }
  }

  const auto& wholes = found.extra_tracks.empty() ? sequence.extra_tracks : found.extra_tracks;
  for (std::size_t i = 0; i < std::min(wholes.size(), found.extra_values.size()); ++i) {
    add_sample(wholes[i], static_cast<double>(static_cast<std::int64_t>(found.extra_values[i])));
  }
  const auto& reals = found.extra_real_tracks.empty() ? sequence.extra_real_tracks : found.extra_real_tracks;
  for (std::size_t i = 0; i < std::min(reals.size(), found.extra_reals.size()); ++i) {
    add_sample(reals[i], std::bit_cast<double>(found.extra_reals[i]));
  }
}

}  // namespace wafer::perfetto
