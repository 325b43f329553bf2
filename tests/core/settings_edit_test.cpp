#include <gtest/gtest.h>

#include "random_json.hpp"
#include "settings/edit.hpp"

namespace wafer::core {
namespace {

constexpr const char* kFile = "# mine\nevaluate:\n  timeout: 5   # seconds\n  margin: 2\nunknown: kept\n";

TEST(SettingsEdit, ChangesOnlyTheValue) {
  EXPECT_EQ(edit_settings(kFile, "f", "evaluate.timeout", 9),
            "# mine\nevaluate:\n  timeout: 9   # seconds\n  margin: 2\nunknown: kept\n");
  EXPECT_EQ(edit_settings(kFile, "f", "evaluate.margin", nullptr),
            "# mine\nevaluate:\n  timeout: 5   # seconds\nunknown: kept\n");
  EXPECT_EQ(edit_settings(kFile, "f", "python", "/a b"), std::string(kFile) + "python: \"/a b\"\n");
}

TEST(SettingsEdit, ANewFileHasAVersion) { EXPECT_EQ(edit_settings("", "f", "a.b", true), "version: 1\na.b: true\n"); }

TEST(SettingsEdit, RefusesRatherThanLoseAnything) {
  EXPECT_NE(support::error_of([] { edit_settings("a: {b: 1, c: 2}\n", "f", "a.b", 3); }).find("by hand"),
            std::string::npos);
  EXPECT_NE(support::error_of([] { edit_settings("version: 2\n", "f", "a", 3); }).find("version 2"), std::string::npos);
  EXPECT_EQ(support::error_of([] { parse_settings("a: {b: 1}\na.b: 2\n", "f"); }), "f: 'a.b' is set twice");
}

TEST(SettingsEdit, FollowsAMapThroughAnyEdits) {
  support::Random random(9);
  const std::string keys[] = {"evaluate.timeout", "evaluate.margin", "python", "targets.a b.python"};
  std::string text = kFile;
  auto expected = parse_settings(text, "f");
  for (int i = 0; i < 500; ++i) {
    const std::string& key = keys[random.below(std::size(keys))];
    const Json value = random.json(0);
    text = edit_settings(text, "f", key, value);
    expected[key] = value;
    if (value.is_null()) expected.erase(key);
    ASSERT_EQ(parse_settings(text, "f"), expected) << text;
    ASSERT_TRUE(text.starts_with("# mine\n"));
  }
}

}  // namespace
}  // namespace wafer::core
