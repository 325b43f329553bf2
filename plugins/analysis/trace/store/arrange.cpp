#include "arrange.hpp"

#include <algorithm>
#include <array>
#include <future>

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "cores.hpp"

namespace wafer::trace {
namespace {

// Below this a thread costs more than it saves.
constexpr std::size_t kRowsPerThread = 1 << 15;

constexpr Stat kOverlapping{"overlapping_slices"};
constexpr Stat kUnfinished{"unfinished_slices"};

struct Key {
  std::int64_t ts;
  Row row;
};

// Where no thread can be had, the work is done when it is waited for.
template <typename Work>
std::future<void> start(Work work) {
  return std::async(std::launch::async | std::launch::deferred, std::move(work));
}

void sort_keys(std::span<Key> keys, std::size_t threads) {
  if (threads <= 1) {
    return boost::sort::pdqsort_branchless(keys.begin(), keys.end(),
                                           [](const Key& a, const Key& b) { return a.ts < b.ts; });
  }
  std::array<std::int64_t, 255> sample{};
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = keys[i * keys.size() / sample.size()].ts;
  std::ranges::sort(sample);
  const std::int64_t pivot = sample[sample.size() * (threads / 2) / threads];
  const auto late = std::partition(keys.begin(), keys.end(), [&](const Key& key) { return key.ts < pivot; });
  auto early = start([&] { sort_keys({keys.begin(), late}, late == keys.begin() ? 1 : threads / 2); });
  sort_keys({late, keys.end()}, threads - threads / 2);
  early.get();
}

Column<Key> order_of(const Slices& slices, std::size_t threads) {
  Column<Key> keys(slices.size());
  for (Row row = 0; row < slices.size(); ++row) keys[row] = {slices.ts[row], row};
  sort_keys(keys, threads);
  for (Key* first = keys.begin(); first != keys.end();) {
    Key* last = std::find_if(first, keys.end(), [&](const Key& key) { return key.ts != first->ts; });
    if (last - first > 1)
      std::ranges::sort(first, last, {}, [&](const Key& key) { return std::pair(-slices.end(key.row), key.row); });
    first = last;
  }
  return keys;
}

// The old column is the room for the next, so few fresh pages are touched.
template <typename T>
void reorder(const Column<Key>& keys, std::initializer_list<Column<T>*> columns) {
  Column<T> room(keys.size());
  for (Column<T>* column : columns) {
    for (std::size_t i = 0; i < keys.size(); ++i) room[i] = (*column)[keys[i].row];
    std::swap(room, *column);
  }
}

void sort_slices(Trace& trace) {
  Slices& slices = trace.slices;
  const Column<Key> keys = order_of(slices, std::min(input::usable_cores(), slices.size() / kRowsPerThread));
  auto wide = start([&] {
    for (Row row = 0; row < slices.size(); ++row) slices.ts[row] = keys[row].ts;
    reorder(keys, {&slices.dur});
    reorder(keys, {&slices.role});
  });
  reorder(keys, {&slices.name, &slices.category, &slices.track, &slices.arg_set, &slices.detail});
  wide.get();

  const auto names_its_slice = [](const FlowEvent& event) { return event.bind == Bind::last_sent; };
  if (std::ranges::none_of(trace.flow_events, names_its_slice)) return;
  Column<Row> moved_to(keys.size());
  for (Row row = 0; row < keys.size(); ++row) moved_to[keys[row].row] = row;
  for (FlowEvent& event : trace.flow_events) {
    if (names_its_slice(event)) event.place = moved_to[event.place];
  }
}

// A slice that ends after the top of its track's stack replaces it. So a stack is always a chain of ancestors, and a
// long run of kernels that each overlap the next stays linear. One with no known end may lie inside anything.
void nest(Trace& trace) {
  Slices& slices = trace.slices;
  slices.parent = Column<Row>(slices.size());
  slices.depth = Column<std::uint32_t>(slices.size());
  std::vector<Row> tops(trace.tracks.size(), kNoRow);
  for (Row row = 0; row < slices.size(); ++row) {
    Row& top = tops[slices.track[row]];
    const std::int64_t needed = slices.dur[row] > 0 ? slices.end(row) : slices.ts[row] + 1;
    while (top != kNoRow && slices.end(top) < needed) top = slices.parent[top];
    slices.parent[row] = top;
    slices.depth[row] = top == kNoRow ? 0 : slices.depth[top] + 1;
    if (top == kNoRow || slices.end(row) <= slices.end(top)) top = row;
  }
  trace.count(kUnfinished, static_cast<std::uint64_t>(std::ranges::count(slices.dur, -1)));
}

// Marks the slices without which the rest of each track would nest. They are the ones that Perfetto drops or moves.
std::uint64_t mark_overlaps(const Trace& trace, std::vector<bool>& marks) {
  const Slices& slices = trace.slices;
  marks.assign(slices.size(), false);
  std::vector<std::vector<std::int64_t>> open_ends(trace.tracks.size());
  std::uint64_t count = 0;
  for (Row row = 0; row < slices.size(); ++row) {
    if (slices.dur[row] <= 0) continue;
    std::vector<std::int64_t>& ends = open_ends[slices.track[row]];
    while (!ends.empty() && ends.back() <= slices.ts[row]) ends.pop_back();
    if (ends.empty() || ends.back() >= slices.end(row)) {
      ends.push_back(slices.end(row));
    } else {
      marks[row] = true;
      ++count;
    }
  }
  return count;
}

void find_bounds(Trace& trace) {
  std::int64_t first = INT64_MAX;
  std::int64_t last = INT64_MIN;
  const Slices& slices = trace.slices;
  for (Row row = 0; row < slices.size(); ++row) {
    first = std::min(first, slices.ts[row]);
    last = std::max(last, slices.ts[row] + std::max<std::int64_t>(slices.dur[row], 0));
  }
  for (const Sample& sample : trace.samples) {
    first = std::min(first, sample.ts);
    last = std::max(last, sample.ts);
  }
  if (first <= last) trace.bounds = {first, last};
}

}  // namespace

void arrange(Trace& trace) {
  sort_slices(trace);
  std::uint64_t overlapping = 0;
  auto marking = start([&] { overlapping = mark_overlaps(trace, trace.slices.overlaps); });
  nest(trace);
  marking.get();
  trace.count(kOverlapping, overlapping);
  std::ranges::sort(trace.samples, {}, [](const Sample& sample) { return std::pair(sample.ts, sample.order); });
  find_bounds(trace);
}

}  // namespace wafer::trace
