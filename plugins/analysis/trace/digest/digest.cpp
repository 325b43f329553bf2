#include "digest.hpp"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

#include "ranges.hpp"
#include "store/links.hpp"
#include "store/load.hpp"
#include "tally.hpp"

namespace wafer::trace {
namespace {

using Rule = roofline::Patterns::Rule;

// Six days. Work that lasts longer, or lies further from the rest, has a broken timestamp.
constexpr std::int64_t kPlausibleNs = std::int64_t{1} << 49;

Kernel classify(const Rules& rules, std::string_view name, Role role, std::string_view op) {
  Kernel kernel{std::string(name), role, kNoFamily, "no rule matches"};
  if (role != Role::kernel) {
    kernel.family = role == Role::memcpy ? "copy" : role == Role::memset ? "fill" : "graph";
    kernel.reason = fmt::format("it was recorded as a {}", name_of(role));
    return kernel;
  }
  const Rule* by_name = rules.families.find(name);
  const Rule* rule = by_name || op.empty() ? by_name : rules.families.find(op);
  if (!rule) return kernel;
  kernel.family = rule->name;
  kernel.reason = fmt::format("{} matches {}{}", by_name ? "its name" : fmt::format("its operator {}", op),
                              rule->is_users ? "your pattern " : "", *rule->match(by_name ? name : op));
  // Only its own name can take a kernel out of the computation.
  if (!by_name && kernel.use() == Use::communication) kernel.family = "custom collective";
  return kernel;
}

// PyTorch on ROCm numbers a GPU in one way in its list, and in another on its events.
std::string device_name(const Trace& trace, std::int64_t device) {
  if (const auto named = trace.devices.find(device); named != trace.devices.end()) return named->second;
  const auto is_like_first = [&](const auto& entry) { return entry.second == trace.devices.begin()->second; };
  return !trace.devices.empty() && std::ranges::all_of(trace.devices, is_like_first) ? trace.devices.begin()->second
                                                                                     : "";
}

void list_works(Digest& digest) {
  const Trace& trace = *digest.trace;
  const Links links(trace);
  const std::vector<Row> rows = trace.slices_where(is_gpu_work);
  std::map<std::int64_t, Row> devices;
  std::map<std::tuple<Row, std::int64_t, std::int64_t>, Row> streams;
  digest.works.reserve(rows.size());
  for (const Row row : rows) {
    const std::int64_t ts = trace.slices.ts[row], dur = trace.slices.dur[row];
    if (dur < 0 || dur > kPlausibleNs || std::abs(ts - trace.slices.ts[rows[rows.size() / 2]]) > kPlausibleNs) continue;
    const Detail detail = trace.detail_of(row);
    const auto [device, is_new] = devices.try_emplace(detail.device, devices.size());
    if (is_new)
      digest.devices.push_back(
          {detail.device == kAbsent ? Json() : Json(detail.device), device_name(trace, detail.device)});
    const Row stream =
        streams.try_emplace({trace.slices.track[row], detail.device, detail.stream}, streams.size()).first->second;
    const Row launch = links.launch_of(row);
    digest.works.push_back({ts, dur, dur, row, launch, links.operator_of(launch), links.annotation_of(launch), kNoRow,
                            kNoRow, kNoRow, device->second, stream, false});
  }
  if (const std::size_t lost = rows.size() - digest.works.size()) {
    digest.warnings.push_back(
        fmt::format("GPU events have no end or an impossible time, and are left out: {} of {}", lost, rows.size()));
  }
}

bool launches_most(const std::vector<Work>& works, const std::vector<Row>& ranges) {
  double balance = 0;
  for (std::size_t i = 0; i < works.size(); ++i) {
    const auto ns = static_cast<double>(works[i].dur + 1);
    balance += ranges[i] != kNoRow ? ns : works[i].launch != kNoRow ? -ns : 0;
  }
  return balance > 0;
}

void number_steps(Digest& digest, const std::vector<Row>& ranges) {
  std::map<Row, Row> numbers;
  for (const Row range : ranges) {
    if (range != kNoRow) numbers.try_emplace(range);
  }
  std::map<Row, Row> counts;
  for (auto& [range, number] : numbers) {
    number = counts[process_of(*digest.trace, range)]++;
    if (number == digest.steps.size()) digest.steps.emplace_back(digest.trace->name_of(range));
  }
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    if (ranges[i] == kNoRow) continue;
    Work& work = digest.works[i];
    work.step = numbers[ranges[i]];
    if (work.call == ranges[i]) work.call = kNoRow;
    if (work.range == ranges[i]) work.range = kNoRow;
  }
}

void find_steps(Digest& digest, const Rules& rules, const std::string& asked) {
  for (const Rule& rule : asked.empty() ? rules.steps.rules() : std::vector<Rule>{{"", {asked}}}) {
    const std::vector<Row> ranges =
        Ranges(*digest.trace, [&](std::string_view name) { return rule.match(name) != nullptr; }).assign(digest.works);
    if (!rule.is_guess || launches_most(digest.works, ranges)) number_steps(digest, ranges);
    if (!digest.steps.empty()) break;
  }
  if (!asked.empty() && digest.steps.empty()) {
    throw input_error(fmt::format("no range named '{}' launched GPU work in {}", asked, digest.trace->files.front()),
                      "'wafer trace summary' lists the ranges.");
  }
}

void classify_works(Digest& digest, const Rules& rules) {
  const Trace& trace = *digest.trace;
  std::unordered_map<std::uint64_t, Row> kernels;
  for (Work& work : digest.works) {
    const Role role = trace.slices.role[work.slice];
    const std::uint64_t key = std::uint64_t{trace.slices.name[work.slice]} << 8 | static_cast<std::uint8_t>(role);
    const auto [kernel, is_new] = kernels.try_emplace(key, kernels.size());
    work.kernel = kernel->second;
    if (!is_new) continue;
    digest.kernels.push_back(
        classify(rules, trace.name_of(work.slice), role, work.call == kNoRow ? "" : trace.name_of(work.call)));
  }
}

// Those that give shapes, and those that describe collectives.
void fetch_arguments(Digest& digest, Shapes& shapes) {
  std::vector<Row> sets;
  const auto want = [&](Row slice) {
    if (slice != kNoRow) sets.push_back(digest.trace->slices.arg_set[slice]);
  };
  for (const Work& work : digest.works) {
    if (work.call != kNoRow) want(shapes.owner_of(work.call));
    if (digest.kernels[work.kernel].use() != Use::communication) continue;
    want(work.slice);
    want(work.range);
  }
  digest.trace->arguments.fetch(std::move(sets));
}

void find_shapes(const Context& context, Digest& digest, const Rules& rules) {
  Shapes shapes(*digest.trace, rules.portable);
  fetch_arguments(digest, shapes);
  struct Call {
    Row shape;
    Cover covered;
  };
  std::unordered_map<Row, Call> calls;
  for (Work& work : digest.works) {
    if ((&work - digest.works.data()) % 1024 == 0 && context.cancelled()) throw interruption();
    if (work.call == kNoRow) continue;
    const auto [call, is_first] = calls.try_emplace(work.call);
    if (is_first) call->second.shape = shapes.add(work.call);
    work.is_first_of_call = is_first;
    work.shape = call->second.shape;
    work.own = call->second.covered.add(work.ts, work.dur);
  }
  digest.shapes = shapes.finish();
}

}  // namespace

std::optional<std::int64_t> Digest::fact(std::string_view name) const {
  for (const Json& row : trace->metadata) {
    if (text(row, "name") == name) return integer(row, "value");
  }
  return std::nullopt;
}

Digest make_digest(const Context& context, const Rules& rules, const std::vector<std::string>& paths,
                   const Json& options) {
  Digest digest{load(context, paths, member(options, "target"))};
  digest.warnings = digest.trace->warnings;
  list_works(digest);
  find_steps(digest, rules, text(options, "step"));
  classify_works(digest, rules);
  find_shapes(context, digest, rules);
  if (std::ranges::count(digest.kernels, Role::graph, &Kernel::role) > 0) {
    digest.warnings.emplace_back(
        "graph launches were recorded whole, so their kernels are hidden. To see them, collect with nsys "
        "--cuda-graph-trace=node.");
  }
  return digest;
}

}  // namespace wafer::trace
