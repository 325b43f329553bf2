#include "documents/yaml.hpp"

#include <gtest/gtest.h>

#include "documents/json_text.hpp"
#include "random_json.hpp"

namespace wafer::core {
namespace {

std::string complaint(const std::string& text) {
  return support::error_of([&] { parse_yaml(text, "f.yml"); });
}

TEST(Yaml, TypesOnlyUnquotedScalars) {
  EXPECT_EQ(parse_yaml("[1, '1', 1_024, -2.5, 1e-3, 0x10, True, no, ~, 1.2.3, nan, _1]", "f"),
            parse_json(R"([1, "1", 1024, -2.5, 0.001, 16, true, "no", null, "1.2.3", "nan", "_1"])"));
}

TEST(Yaml, OwnKeysWinOverMergedOnes) {
  EXPECT_EQ(member(parse_yaml("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}", "f"), "b"), parse_json(R"({"x": 1, "y": 3})"));
}

TEST(Yaml, RefusesWhatWouldBeMisread) {
  EXPECT_EQ(complaint(", a"), "f.yml:1:1: not valid YAML");
  EXPECT_EQ(complaint("a: 1\na: 2"), "f.yml:2:1: the key 'a' appears twice");
  EXPECT_NE(complaint("a: 1\n---\nb: 2").find("expected one document"), std::string::npos);
  EXPECT_TRUE(complaint("a: [1\nb: 2").starts_with("f.yml:2:"));
}

TEST(Yaml, RefusesBombsAndCircles) {
  std::string bomb = "a0: &a0 [" + std::string(10'000, 'x') + "]\n";
  for (int i = 1; i < 30; ++i) {
    const std::string before = "*a" + std::to_string(i - 1);
    bomb.append("a" + std::to_string(i))
        .append(": &a" + std::to_string(i))
        .append(" [" + before)
        .append(", " + before + "]\n");
  }
  EXPECT_NE(complaint(bomb).find("expands to more than"), std::string::npos);
  EXPECT_NE(complaint("&a [*a]").find("nested deeper"), std::string::npos);
  EXPECT_NE(complaint(std::string(100'000, '[')).find("nested deeper"), std::string::npos);
}

TEST(Yaml, ReadsJsonAsJsonDoes) {
  support::Random random(3);
  for (int i = 0; i < 1000; ++i) {
    const Json value = random.json();
    ASSERT_EQ(parse_yaml(compact_json(value), "f"), value) << compact_json(value);
  }
}

TEST(Yaml, DamagedTextIsReadOrRefusedWithItsPlace) {
  support::Random random(4);
  for (int i = 0; i < 2000; ++i) {
    const std::string message = complaint(random.damaged("a: &x [1, {b: 2}]\nc:\n  - *x\n  - <<: {d: 'e'}\n"));
    ASSERT_TRUE(message.empty() || message.starts_with("f.yml:")) << message;
  }
}

}  // namespace
}  // namespace wafer::core
