#include "documents/unicode.hpp"

#include <algorithm>

#include <gtest/gtest.h>

#include "random_json.hpp"

namespace wafer::core {
namespace {

using namespace std::string_literals;

TEST(Unicode, DecodesWhatEditorsSave) {
  const std::string expected = "[é\n😀";
  EXPECT_EQ(decode_text("\xEF\xBB\xBF[é\r\n😀"), expected);
  EXPECT_EQ(decode_text("[\xE9\r😀"), expected);
  EXPECT_EQ(decode_text("\xFF\xFE[\0\xE9\0\r\0\n\0\x3D\xD8\x00\xDE"s), expected);
  EXPECT_EQ(decode_text("\0[\0\xE9\0\n\xD8\x3D\xDE\x00"s), expected);
  EXPECT_EQ(decode_text("\xFF\xFE\0\0[\0\0\0\xE9\0\0\0\n\0\0\0\x00\xF6\x01\0"s), expected);
}

TEST(Unicode, AnyBytesDecodeToValidUtf8) {
  support::Random random(5);
  for (int i = 0; i < 5000; ++i) {
    const Json text(decode_text(random.bytes()));
    ASSERT_EQ(boost::json::parse(boost::json::serialize(text)), text);
  }
}

TEST(Unicode, PrintableTextHasNoControlCharacters) {
  EXPECT_EQ(printable("a\x1b[2J\xC2\x9B\r"), "a\\x1b[2J\\x9b\\x0d");
  support::Random random(6);
  for (int i = 0; i < 5000; ++i) {
    const std::string safe = printable(random.bytes());
    ASSERT_TRUE(std::ranges::none_of(safe, [](unsigned char c) { return c < 0x20 && c != '\n'; }));
    ASSERT_EQ(printable(safe), safe);
  }
}

TEST(Unicode, CountsColumnsNotBytes) { EXPECT_EQ(display_width("µs漢e\xCC\x81"), 5U); }

}  // namespace
}  // namespace wafer::core
