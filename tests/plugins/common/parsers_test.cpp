#include <fmt/format.h>
#include <gtest/gtest.h>

#include "csv.hpp"
#include "decimal.hpp"
#include "random_json.hpp"
#include "stream.hpp"

namespace wafer {
namespace {

// Gives a text a few bytes at a time, so that every token meets the end of a buffer.
std::function<bool(std::string&)> trickle(std::string text, support::Random& random) {
  return [text = std::move(text), position = std::size_t{0}, &random](std::string& into) mutable {
    const std::string piece = text.substr(position, position == 0 ? 8 : 1 + random.below(5));
    position += piece.size();
    into += piece;
    return !piece.empty();
  };
}

TEST(Decimal, RoundsHalfAwayFromZero) {
  EXPECT_EQ(input::scaled_decimal("1.001", 3), 1001);
  EXPECT_EQ(input::scaled_decimal("38634.644999999997", 3), 38634645);
  EXPECT_EQ(input::scaled_decimal("9.9999999999999995e-07", 3), 0);
  EXPECT_EQ(input::scaled_decimal("-0.0005", 3), -1);
  EXPECT_EQ(input::scaled_decimal("9223372036854775.807", 3), INT64_MAX);
  EXPECT_EQ(input::scaled_decimal("0e999999999999", 3), 0);
}

TEST(Decimal, RefusesWhatIsNoNumberOrDoesNotFit) {
  for (const char* text :
       {"", ".", "-", "1e", "1x", "1.2.3", "inf", "9223372036854775.8075", "18446744073709551.617", "1e99"}) {
    EXPECT_EQ(input::scaled_decimal(text, 3), std::nullopt) << text;
  }
}

TEST(Decimal, ReadsAnIntegerWhereverItsPointStands) {
  support::Random random(1);
  for (int i = 0; i < 20000; ++i) {
    const auto value =
        static_cast<std::int64_t>((random.below(1U << 31) << 32 | random.below(1U << 31)) >> random.below(63));
    std::string digits = std::to_string(value);
    const std::size_t moved = random.below(digits.size());
    digits.insert(digits.size() - moved, ".");
    ASSERT_EQ(input::scaled_decimal(digits, static_cast<int>(moved)), value) << digits;
    ASSERT_EQ(input::scaled_decimal(fmt::format("-{}4e{}", digits, static_cast<int>(moved) - 3), 3), -value) << digits;
  }
}

TEST(LooseJson, GivesValidJsonItsUsualMeaningWithNoRepair) {
  support::Random random(2);
  for (int i = 0; i < 3000; ++i) {
    const Json value = Array{random.json(), random.json()};
    const std::string text = boost::json::serialize(value);
    loose_json::Stream stream(trickle(text, random));
    Array found;
    stream.elements([&] { found.push_back(stream.value()); });
    ASSERT_EQ(found, value.get_array()) << text;
    ASSERT_EQ(stream.offset(), text.size());
    for (const auto& tally : stream.repairs().tallies) ASSERT_EQ(tally.count, 0U) << text;
  }
}

TEST(LooseJson, DamagedTextIsReadOrRefusedAtAPlaceWithinIt) {
  support::Random random(3);
  for (int i = 0; i < 5000; ++i) {
    const std::string text = random.damaged(boost::json::serialize(Object{{"a", random.json()}}));
    loose_json::Cursor cursor(text);
    try {
      cursor.value();
    } catch (const loose_json::Incomplete&) {
    } catch (const loose_json::Malformed& malformed) {
      ASSERT_LT(malformed.offset, text.size());
    }
    ASSERT_LE(cursor.offset(), text.size());
  }
}

TEST(LooseJson, DecodesSurrogates) {
  std::string room;
  EXPECT_EQ(loose_json::decoded(R"("\ud83d\ude00 \ud83d \u00e9")", room), "😀 \xEF\xBF\xBD é");
}

TEST(Csv, ReadsBackAnyFields) {
  support::Random random(4);
  for (int i = 0; i < 1000; ++i) {
    const char separator = ",;\t"[random.below(3)];
    const std::string line_end = random.below(2) == 0 ? "\n" : "\r\n";
    std::string text = fmt::format("a{}b{}", separator, line_end);
    std::vector<std::string> fields(2 * random.below(5));
    for (std::size_t n = 0; n < fields.size(); ++n) {
      fields[n] = "<" + random.text() + ">";
      text += '"';
      for (const char c : fields[n]) text.append(c == '"' ? 2 : 1, c);
      text += '"' + (n % 2 == 0 ? std::string(1, separator) : line_end);
    }
    std::vector<std::string> found;
    for (csv::Reader table("t", trickle(text, random)); table.next();) {
      ASSERT_TRUE(table.is_whole()) << text;
      found.insert(found.end(), {std::string(table[table.column("A")]), std::string(table[table.column("b")])});
    }
    ASSERT_EQ(found, fields) << text;
  }
}

}  // namespace
}  // namespace wafer
