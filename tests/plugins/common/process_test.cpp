#include "process.hpp"

#include <csignal>

#include <gtest/gtest.h>

#include "random_json.hpp"

namespace wafer::process {
namespace {

struct Ran {
  Outcome outcome;
  std::map<std::string, std::string, std::less<>> streams;
};

Ran ran(const Command& command, const Source& input = {}) {
  Ran result;
  result.outcome =
      run(command,
          {[&](std::string_view name, std::string_view data) { result.streams[std::string(name)] += data; }, input},
          [] { return false; });
  return result;
}

TEST(Process, KeepsStreamsAndStatusApart) {
  Ran result = ran({.argv = {"sh", "-c", "echo $A; echo bad >&2; exit 7"}, .env = {{"A", "a b"}}});
  EXPECT_EQ(result.streams["stdout"], "a b\n");
  EXPECT_EQ(result.streams["stderr"], "bad\n");
  EXPECT_EQ(result.outcome.status, 7);
  EXPECT_EQ(ran({.argv = {"sh", "-c", "kill -9 $$"}}).outcome.signal, SIGKILL);
}

TEST(Process, InputLargerThanAPipeDoesNotBlock) {
  const std::string input(3 << 20, 'x');
  std::optional<std::string> unread = input;
  EXPECT_TRUE(ran({.argv = {"cat"}}, [&] { return std::exchange(unread, std::nullopt); }).streams["stdout"] == input);
}

TEST(Process, HeldInputEndsOnlyWithTheCall) {
  EXPECT_TRUE(ran({.argv = {"cat"}, .timeout_seconds = 0.1}, [] { return std::string(); }).outcome.timed_out);
}

TEST(Process, DoesNotWaitForWhatTheProgramLeftRunning) {
  EXPECT_EQ(ran({.argv = {"sh", "-c", "sleep 600 & echo done"}}).streams["stdout"], "done\n");
}

TEST(Process, StopsWhenCancelled) {
  EXPECT_EQ(support::error_of([] { run({.argv = {"sleep", "600"}}, {}, [] { return true; }); }), "interrupted");
}

TEST(Process, NamesAMissingProgram) {
  EXPECT_EQ(support::error_of([] { ran({.argv = {"no-such-program"}}); }),
            "cannot run no-such-program: No such file or directory");
}

}  // namespace
}  // namespace wafer::process
