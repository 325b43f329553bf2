#include <gtest/gtest.h>

#include "random_json.hpp"
#include "store/builder.hpp"

namespace wafer::trace {
namespace {

Json one_track() { return Object{{"tracks", Array{Object{{"type", "global"}}}}}; }

TEST(TextStore, GivesBackAnyPartOfWhatWasAppended) {
  support::Random random(1);
  TextStore store;
  std::string all;
  while (all.size() < 200'000) {
    const std::string piece = random.below(200) == 0 ? std::string(40'000, 'x') : random.bytes();
    store.append(piece);
    all += piece;
    const std::size_t offset = random.below(all.size() + 1);
    const std::size_t size = random.below(random.below(20) == 0 ? 100'000 : 100);
    ASSERT_EQ(store.read(offset, size), all.substr(offset, size));
  }
}

// There are enough for the sort to use several threads.
TEST(Builder, SortsSlicesAndKeepsTheirColumnsTogether) {
  support::Random random(2);
  Batch batch;
  std::vector<Event> events(70'000);
  for (std::int64_t id = 0; Event & event : events) {
    event = {.ts = static_cast<std::int64_t>(random.below(20'000)),
             .dur = static_cast<std::int64_t>(random.below(4)),
             .id = id++};
    batch.add(event);
  }
  Trace trace([] { return false; });
  Builder builder(trace);
  builder.add(batch.view(), "");
  builder.describe(one_track());
  builder.finish();

  std::ranges::sort(events, {}, [](const Event& event) { return std::tuple(event.ts, -event.dur, event.id); });
  ASSERT_EQ(trace.slices.size(), events.size());
  for (Row row = 0; row < events.size(); ++row) {
    ASSERT_EQ(std::tuple(trace.slices.ts[row], trace.slices.dur[row], trace.detail_of(row).correlation),
              std::tuple(events[row].ts, events[row].dur, events[row].id));
  }
}

TEST(Builder, RefusesAnEventOnATrackThatTheReaderNeverDescribed) {
  Batch batch;
  batch.add({.track = 1});
  Trace trace([] { return false; });
  Builder builder(trace);
  builder.add(batch.view(), "");
  EXPECT_NE(support::error_of([&] { builder.describe(one_track()); }).find("never described"), std::string::npos);
}

}  // namespace
}  // namespace wafer::trace
