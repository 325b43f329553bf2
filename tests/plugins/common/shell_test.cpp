#include <gtest/gtest.h>

#include "marks.hpp"
#include "process.hpp"
#include "random_json.hpp"
#include "script.hpp"

namespace wafer::shell {
namespace {

TEST(Script, WordsAndTheRestOfStdinSurviveARealShell) {
  support::Random random(11);
  std::vector<std::string> words;
  std::string expected;
  for (int i = 0; i < 1000; ++i) expected += "<" + words.emplace_back(random.text()) + ">";

  std::optional<std::string> input = Script().set_arguments(words).add(R"(printf '<%s>' "$@"; cat)").line() + "rest";
  std::string output;
  process::run({.argv = boot_argv("test")},
               {[&](std::string_view, std::string_view data) { output += data; },
                [&] { return std::exchange(input, std::nullopt); }},
               [] { return false; });
  EXPECT_EQ(output, expected + "rest");
}

TEST(Script, APathStartsAtTheOtherSidesHome) {
  const auto script = Script()
                          .set_path("a", "~")
                          .set_path("b", "~/$x")
                          .set_path("c", "~x")
                          .set_path("d", "/*")
                          .add(R"(echo "$a|$b|$c|$d")");
  EXPECT_EQ(process::capture({.argv = script.argv(), .env = {{"HOME", "/h h"}}}, [] { return false; }).out,
            "/h h|/h h/$x|/h h/~x|/*\n");
}

TEST(MarkReader, SeparatesEventsFromOutputHoweverTheBytesAreCut) {
  const std::string mark =
      "\x1e"
      "mark";
  support::Random random(3);
  for (int round = 0; round < 2000; ++round) {
    std::string stream;
    std::string expected;
    for (std::size_t count = 1 + random.below(4); count > 0; --count) {
      const std::string output = random.bytes() + mark.substr(0, random.below(mark.size() + 1));
      stream += output + mark + " exit " + std::to_string(count) + "\n";
      expected += output + "<exit " + std::to_string(count) + ">";
    }
    std::string found;
    MarkReader reader(
        mark, [&](std::string_view data) { found += data; },
        [&](std::string_view event) { found += "<" + std::string(event) + ">"; });
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size)
      reader.feed(stream.substr(at, size = random.below(12)));
    ASSERT_EQ(found, expected);
  }
}

}  // namespace
}  // namespace wafer::shell
