#include <cstddef>

#include <gtest/gtest.h>
#include <wafer/call.hpp>

#include "random_json.hpp"

namespace wafer {
namespace {

TEST(Abi, FieldsStayWhereTheyAre) {
  EXPECT_EQ(offsetof(wafer_call, plugin), 8U);
  EXPECT_EQ(offsetof(wafer_call, input), 56U);
  EXPECT_EQ(offsetof(wafer_call, stream), 88U);
  EXPECT_EQ(offsetof(wafer_call, read), 96U);
  EXPECT_EQ(offsetof(wafer_host, abi_minor), 10U);
  EXPECT_EQ(offsetof(wafer_host, cancelled), 32U);
  EXPECT_EQ(offsetof(wafer_plugin, call), 16U);
}

Json through_the_abi(const Json& input, const std::function<Json(const Json&)>& handle) {
  return make_call([&](const wafer_call* call) { return answer_call(*call, handle); }, {}, input, {});
}

TEST(Abi, CarriesAnyValueBothWays) {
  support::Random random(12);
  for (int i = 0; i < 1000; ++i) {
    const Json value = Object{{"value", random.json()}, {"file", random.bytes()}};
    ASSERT_EQ(through_the_abi(value, [](const Json& input) { return input; }), value);
  }
}

TEST(Abi, CarriesErrorsAsData) {
  const auto fail = [](const Json&) -> Json { throw input_error("bad file", "mend it"); };
  EXPECT_EQ(support::error_of([&] { through_the_abi(Object(), fail); }), "bad file | mend it");
}

TEST(Abi, AnExceptionInAStreamHandlerWaitsOnItsOwnSide) {
  bool finished = false;
  const auto send = [&](const wafer_call* call) {
    call->stream(call->caller, to_bytes("stdout"), to_bytes("data"));
    finished = true;
    return WAFER_OK;
  };
  const auto refuse = [](std::string_view, std::string_view) { throw usage_error("no"); };
  EXPECT_EQ(support::error_of([&] { make_call(send, {}, Object(), {refuse}); }), "no");
  EXPECT_TRUE(finished);
}

TEST(Abi, ASourceThatFailsIsNotTakenForOneThatHasEnded) {
  bool saw_the_end = false;
  const auto send = [&](const wafer_call* call) {
    return answer_call(*call, [&](const Json&) { return saw_the_end = !read_input(*call); });
  };
  const Source fail = []() -> std::string { throw input_error("no"); };
  EXPECT_EQ(support::error_of([&] { make_call(send, {}, Object(), {.input = fail}); }), "no");
  EXPECT_FALSE(saw_the_end);
  EXPECT_EQ(make_call(send, {}, Object(), {}), true);
}

}  // namespace
}  // namespace wafer
