#include "meter.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace wafer::transfer {
namespace {

using namespace std::chrono_literals;

// The link has a shorter limit of its own. This one is for a disk that hangs.
constexpr auto kStallLimit = 600s;

}  // namespace

std::string size_text(std::int64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double value = static_cast<double>(bytes) / 1000;
  const char* unit = "kMGTPE";
  for (; value >= 999.95; value /= 1000) ++unit;
  return fmt::format("{:.1f} {}B", value, *unit);
}

void Meter::expect(std::int64_t bytes) {
  total_ = bytes;
  done_ = 0;
  began_ = Clock::now();
}

void Meter::count(std::size_t bytes) {
  const Clock::time_point now = Clock::now();
  done_ += static_cast<std::int64_t>(bytes);
  if (bytes > 0) moved_ = now;
  if (now - moved_ > kStallLimit) {
    throw environment_error(fmt::format("{} made no progress for {} s", activity_, kStallLimit.count()));
  }
  if (total_ == 0 || now - shown_ < 100ms) return;
  shown_ = now;
  const double done = static_cast<double>(std::min(done_, total_));
  const double seconds = std::max(std::chrono::duration<double>(now - began_).count(), 0.1);
  context_.progress(fmt::format("{}: {} of {}, {}/s", activity_, size_text(std::min(done_, total_)), size_text(total_),
                                size_text(static_cast<std::int64_t>(done / seconds))),
                    done / static_cast<double>(total_));
}

}  // namespace wafer::transfer
