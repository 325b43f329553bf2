#include "ending.hpp"

#include <algorithm>
#include <cstring>

namespace wafer::jobs {
namespace {

constexpr std::size_t kTailBytes = 1 << 20;

}  // namespace

std::optional<int> exit_code_of(const Json& outcome) {
  if (flag(outcome, "timed_out")) return kTimedOut;
  if (const auto signal = number(outcome, "signal")) return 128 + static_cast<int>(*signal);
  if (const auto status = number(outcome, "status")) return static_cast<int>(*status);
  return std::nullopt;
}

std::string describe_ending(const Json& outcome) {
  if (flag(outcome, "timed_out")) return "ran out of time";
  const auto signal = number(outcome, "signal");
  if (!signal) return "exited with status " + plain(member(outcome, "status"));
  const char* name = ::sigabbrev_np(static_cast<int>(*signal));
  return "was killed by signal " + plain(member(outcome, "signal")) + (name ? std::string(" (SIG") + name + ")" : "");
}

void add_ending(Object& data, const Json& outcome) {
  const std::optional<int> code = exit_code_of(outcome);
  data["exit_code"] = code ? Json(*code) : Json();
  data["signal"] = member(outcome, "signal");
  data["timed_out"] = flag(outcome, "timed_out");
}

void Tail::append(std::string_view data) {
  kept_ += data;
  total_ += data.size();
  if (kept_.size() > 2 * kTailBytes) kept_ = text();
}

std::string Tail::text() const { return kept_.substr(kept_.size() - std::min(kept_.size(), kTailBytes)); }

bool Tail::truncated() const { return total_ > kTailBytes; }

}  // namespace wafer::jobs
