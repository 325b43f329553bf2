#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include <wafer/context.hpp>

namespace wafer::transfer {

/// A size as people read it, such as "1.5 MB".
std::string size_text(std::int64_t bytes);

/// Shows a transfer's progress, and gives up on one that makes none.
class Meter {
 public:
  Meter(const Context& context, std::string activity) : context_(context), activity_(std::move(activity)) {}

  void expect(std::int64_t bytes);
  /// Call it often, with 0 if nothing has moved.
  void count(std::size_t bytes);

 private:
  using Clock = std::chrono::steady_clock;

  const Context& context_;
  std::string activity_;
  std::int64_t total_ = 0;
  std::int64_t done_ = 0;
  Clock::time_point began_ = Clock::now();
  Clock::time_point moved_ = began_;
  Clock::time_point shown_ = began_;
};

}  // namespace wafer::transfer
