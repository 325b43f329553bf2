#include "builder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "arrange.hpp"

namespace wafer::trace {
namespace {

constexpr Stat kOutOfRange{"time_out_of_range", "data_loss", "events were left out for a time beyond 2^62 ns"};
constexpr Stat kStrayEnd{"end_without_begin", "data_loss", "ends were left out because nothing had begun"};
constexpr Stat kNegative{"negative_duration", "error", "slices end before they begin, and add nothing to a total"};

Error bad_reader(const char* what) { return environment_error(fmt::format("the trace's reader sent {}", what)); }

bool is_in_range(std::int64_t time) { return time >= -kMaxTime && time <= kMaxTime; }

Role role_named(const std::string& name) {
  const auto* found = std::ranges::find(kRoleNames, name);
  return found == std::end(kRoleNames) ? Role::none : static_cast<Role>(found - kRoleNames);
}

}  // namespace

void Builder::add(const wafer_trace_batch& batch, const std::filesystem::path& file) {
  if (trace_.slices.ts.size() + marks_.size() + trace_.flow_events.size() + trace_.samples.size() + batch.count >=
      kNoRow) {
    throw input_error(fmt::format("{} has more than the limit of {} events", file.string(), kNoRow - 1));
  }
  strings_.resize(batch.string_count);
  for (std::size_t i = 0; i < batch.string_count; ++i) strings_[i] = trace_.strings.intern(to_view(batch.strings[i]));

  bool uses_file = false;
  for (std::size_t i = 0; i < batch.count; ++i) {
    const auto kind = static_cast<EventKind>(batch.kind[i]);
    if (kind > EventKind::flow_end || std::max(batch.name[i], batch.category[i]) >= batch.string_count) {
      throw bad_reader("an unknown kind of event or string");
    }
    if (!is_in_range(batch.ts[i]) || !is_in_range(batch.dur[i]) || !is_in_range(batch.ts[i] + batch.dur[i])) {
      trace_.count(kOutOfRange);
      last_slice_ = kNoRow;
      continue;
    }
    tracks_used_ = std::max(tracks_used_, std::uint64_t{batch.track[i]} + 1);
    const auto track = static_cast<Row>(trace_.tracks.size() + batch.track[i]);
    if (kind == EventKind::counter) {
      trace_.samples.push_back({batch.ts[i], batch.value[i], track, static_cast<Row>(trace_.samples.size())});
    } else if (kind >= EventKind::flow_start) {
      add_flow(batch, i, track);
    } else if (batch.args_size[i] == 0) {
      add_slice(batch, i, track, kNoRow);
    } else if (batch.args.data) {
      add_slice(batch, i, track,
                trace_.arguments.add_text(to_view(batch.args).substr(batch.args_offset[i], batch.args_size[i])));
    } else {
      uses_file = true;
      add_slice(batch, i, track, trace_.arguments.add_in_file(batch.args_offset[i], batch.args_size[i]));
    }
  }
  if (uses_file) trace_.arguments.set_file(file);
}

void Builder::add_slice(const wafer_trace_batch& batch, std::size_t i, Row track, Row arg_set) {
  Slices& slices = trace_.slices;
  const auto kind = static_cast<EventKind>(batch.kind[i]);
  const auto order = static_cast<std::uint32_t>(marks_.size());
  if (kind == EventKind::end) return marks_.push_back({batch.ts[i], track, arg_set, order, true});
  last_slice_ = slices.size();
  if (kind == EventKind::begin) marks_.push_back({batch.ts[i], track, last_slice_, order, false});
  if (kind == EventKind::slice && batch.dur[i] < -1) trace_.count(kNegative);

  const Detail detail{batch.id[i], batch.device[i], batch.stream[i], batch.bytes[i]};
  slices.detail.push_back(detail == Detail() ? kNoRow : static_cast<Row>(trace_.details.size()));
  if (detail != Detail()) trace_.details.push_back(detail);
  slices.ts.push_back(batch.ts[i]);
  slices.dur.push_back(kind == EventKind::begin ? -1 : batch.dur[i]);
  slices.name.push_back(strings_[batch.name[i]]);
  slices.category.push_back(strings_[batch.category[i]]);
  slices.track.push_back(track);
  slices.arg_set.push_back(arg_set);
  slices.role.push_back(batch.role[i] < std::size(kRoleNames) ? static_cast<Role>(batch.role[i]) : Role::none);
}

void Builder::add_flow(const wafer_trace_batch& batch, std::size_t i, Row track) {
  auto bind = static_cast<Bind>(batch.role[i]);
  if (bind > Bind::last_sent || (bind == Bind::last_sent && last_slice_ == kNoRow)) bind = Bind::enclosing;
  trace_.flow_events.push_back({batch.ts[i], batch.id[i], strings_[batch.name[i]], strings_[batch.category[i]],
                                bind == Bind::last_sent ? last_slice_ : track, static_cast<EventKind>(batch.kind[i]),
                                bind});
}

Row Builder::process(std::int64_t pid) {
  const auto [entry, is_new] = processes_.try_emplace(pid, static_cast<Row>(processes_.size()));
  if (is_new) trace_.processes.push_back({.pid = pid});
  return entry->second;
}

Row Builder::thread(std::int64_t pid, std::int64_t tid) {
  const auto [entry, is_new] = threads_.try_emplace({pid, tid}, static_cast<Row>(threads_.size()));
  if (is_new) trace_.threads.push_back({.tid = tid, .process = process(pid)});
  return entry->second;
}

Track Builder::read_track(const Json& description) {
  const std::string type = text(description, "type");
  const auto pid = integer(description, "pid");
  const auto tid = integer(description, "tid");
  Track track{.type = type == "counter"                ? Track::Type::counter
                      : type == "thread" && pid && tid ? Track::Type::thread
                      : pid                            ? Track::Type::process
                                                       : Track::Type::global,
              .name = text(description, "name"),
              .unit = text(description, "unit"),
              .thread = pid && tid ? thread(*pid, *tid) : kNoRow,
              .process = pid ? process(*pid) : kNoRow,
              .scope = integer(description, "scope").value_or(0),
              .device = integer(description, "device").value_or(kAbsent),
              .stream = integer(description, "stream").value_or(kAbsent),
              .role_if_correlated = role_named(text(description, "role_if_correlated"))};
  for (const Json& rule : items(description, "roles"))
    track.rules.push_back({text(rule, "prefix"), role_named(text(rule, "role"))});
  return track;
}

void Builder::describe(const Json& result) {
  const Array& tracks = items(result, "tracks");
  if (std::exchange(tracks_used_, 0) > tracks.size()) throw bad_reader("an event on a track that it never described");
  const std::size_t first = trace_.tracks.size();
  for (const Json& description : tracks) {
    trace_.tracks.push_back(read_track(description));
    const auto parent = static_cast<std::uint64_t>(integer(description, "parent").value_or(-1));
    if (parent < tracks.size()) trace_.tracks.back().parent = static_cast<Row>(first + parent);
  }
  for (const Json& named : items(result, "processes")) {
    Process& found = trace_.processes[process(integer(named, "pid").value())];
    found.name = text(named, "name");
    found.label = text(named, "label");
  }
  for (const Json& named : items(result, "threads")) {
    trace_.threads[thread(integer(named, "pid").value(), integer(named, "tid").value())].name = text(named, "name");
  }
  for (const Json& named : items(result, "devices")) trace_.devices[integer(named, "id").value()] = text(named, "name");
  for (const auto& [name, stat] : entries(result, "stats")) {
    trace_.count({name, text(stat, "severity"), text(stat, "explanation")},
                 static_cast<std::uint64_t>(integer(stat, "value").value()), text(stat, "where"));
  }
  for (const Json& warning : items(result, "warnings")) trace_.warnings.push_back(text(warning, "text"));
  for (const Json& total : items(result, "totals")) trace_.totals.push_back(total);
  for (const Json& fact : items(result, "metadata")) trace_.metadata.push_back(fact);
  if (const std::string prefix = text(result, "arg_prefix"); !prefix.empty()) trace_.arguments.set_prefix(prefix);
  trace_.format += (trace_.format.empty() ? "" : " and ") + text(result, "format");
}

void Builder::match_marks() {
  std::ranges::sort(marks_, {}, [](const Mark& mark) { return std::pair(mark.track, mark.order); });
  for (Mark* first = marks_.begin(); first != marks_.end();) {
    Mark* last = std::find_if(first, marks_.end(), [&](const Mark& mark) { return mark.track != first->track; });
    match_marks_of_track({first, last});
    first = last;
  }
  marks_ = {};
}

void Builder::match_marks_of_track(std::span<Mark> marks) {
  // Where the file's order is not that of time, an end goes before a beginning of the same time, unless it is that
  // beginning's own.
  if (!std::ranges::is_sorted(marks, {}, &Mark::ts)) {
    for (std::size_t i = 0; i < marks.size(); ++i) {
      const bool follows = i > 0 && marks[i - 1].ts == marks[i].ts && marks[i - 1].goes_late;
      marks[i].goes_late = !marks[i].is_end || follows;
    }
    std::ranges::sort(marks, {}, [](const Mark& mark) { return std::tuple(mark.ts, mark.goes_late, mark.order); });
  }

  Slices& slices = trace_.slices;
  std::vector<Row> open;
  for (const Mark& mark : marks) {
    if (!mark.is_end) {
      open.push_back(mark.row);
    } else if (open.empty()) {
      trace_.count(kStrayEnd);
    } else {
      const Row slice = open.back();
      open.pop_back();
      slices.dur[slice] = mark.ts - slices.ts[slice];
      if (slices.arg_set[slice] == kNoRow) {
        slices.arg_set[slice] = mark.row;
      } else if (mark.row != kNoRow) {
        trace_.arguments.join(slices.arg_set[slice], mark.row);
      }
    }
  }
}

void Builder::assign_roles() {
  Slices& slices = trace_.slices;
  for (Row row = 0; row < slices.size(); ++row) {
    if (slices.category[row] != 0) continue;
    if (slices.role[row] != Role::none) {
      slices.category[row] = trace_.strings.intern(usual_category(slices.role[row]));
      continue;
    }
    const Track& track = trace_.tracks[slices.track[row]];
    const auto rule = std::ranges::find_if(
        track.rules, [&](const Track::Rule& candidate) { return trace_.name_of(row).starts_with(candidate.prefix); });
    if (rule != track.rules.end()) {
      slices.role[row] = rule->role;
    } else if (trace_.detail_of(row).correlation != kAbsent) {
      slices.role[row] = track.role_if_correlated;
    }
  }
}

void Builder::finish() {
  match_marks();
  assign_roles();
  arrange(trace_);
}

}  // namespace wafer::trace
