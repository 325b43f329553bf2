#include "plugins/option.hpp"

#include <gtest/gtest.h>

#include "random_json.hpp"

namespace wafer::core {
namespace {

std::string complaint(const Option& option, const Json& value) {
  return support::error_of([&] { check_value(option, value, "--x"); });
}

TEST(Option, ConvertsTypedText) {
  EXPECT_EQ(check_value({.type = Type::integer}, "1e3", ""), 1000);
  EXPECT_EQ(check_value({.type = Type::flag}, "Off", ""), false);
  EXPECT_EQ(check_value({.type = Type::string}, 7, ""), "7");
  EXPECT_EQ(check_value({.type = Type::choice, .choices = {"tf32"}}, "TF32", ""), "tf32");
  EXPECT_EQ(check_value({.type = Type::number, .repeated = true}, "0.5", ""), parse_json("[0.5]"));
}

TEST(Option, NamesTheOptionAndTheValue) {
  EXPECT_EQ(complaint({.type = Type::integer}, "1.5"), "--x takes a whole number, but got '1.5'");
  EXPECT_EQ(complaint({.type = Type::integer}, "1e30"), "--x takes a whole number, but got '1e30'");
  EXPECT_EQ(complaint({.type = Type::number}, "nan"), "--x takes a number, but got 'nan'");
  EXPECT_EQ(complaint({.type = Type::number}, "0,5"), "--x takes a number, but got '0,5'");
  EXPECT_EQ(complaint({.type = Type::number, .above = 0}, "0"), "--x takes a number above 0, but got '0'");
  EXPECT_EQ(complaint({.type = Type::choice, .choices = {"fp32", "bf16"}}, "bf61"),
            "--x takes one of fp32, bf16, but got 'bf61' | Did you mean 'bf16'?");
}

TEST(Option, CheckingTwiceChangesNothing) {
  support::Random random(8);
  for (int i = 0; i < 3000; ++i) {
    const Option option{.type = static_cast<Type>(random.below(5)), .repeated = random.below(2) == 0};
    const Json value = random.json(1);
    if (!complaint(option, value).empty()) continue;
    const Json checked = check_value(option, value, "");
    ASSERT_EQ(check_value(option, checked, ""), checked);
  }
}

}  // namespace
}  // namespace wafer::core
