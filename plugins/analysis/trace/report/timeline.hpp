#pragma once

#include <array>

#include "digest/digest.hpp"
#include "digest/tally.hpp"

namespace wafer::trace {

/// How a GPU's time splits. Computation hides communication, and both hide copies.
struct Split {
  std::int64_t compute = 0, exposed_communication = 0, exposed_copies = 0, idle = 0;
  /// With what is hidden.
  std::int64_t communication = 0, copies = 0;

  std::int64_t busy() const { return plus(plus(compute, exposed_communication), exposed_copies); }

  Split& operator+=(const Split& other) {
    for (const auto part : {&Split::compute, &Split::exposed_communication, &Split::exposed_copies, &Split::idle,
                            &Split::communication, &Split::copies}) {
      this->*part = plus(this->*part, other.*part);
    }
    return *this;
  }

  /// The keys are those of AMD's TraceLens.
  Object to_json() const {
    return {{"computation_time", compute},
            {"exposed_comm_time", exposed_communication},
            {"exposed_memcpy_time", exposed_copies},
            {"busy_time", busy()},
            {"idle_time", idle},
            {"total_time", plus(busy(), idle)},
            {"total_comm_time", communication},
            {"total_memcpy_time", copies}};
  }
};

/// Takes work in order of its starts.
class Timeline {
 public:
  void add(const Work& work, Use use) {
    if (all_.end != INT64_MIN) idle_ += std::max<std::int64_t>(work.ts - all_.end, 0);
    all_.add(work.ts, work.dur);
    by_use_[static_cast<std::size_t>(use)].add(work.ts, work.dur);
    if (use != Use::copy) without_copies_.add(work.ts, work.dur);
  }

  Split split() const {
    const auto& [compute, communication, copies] = by_use_;
    return {compute.length,
            without_copies_.length - compute.length,
            all_.length - without_copies_.length,
            idle_,
            communication.length,
            copies.length};
  }

 private:
  std::array<Cover, 3> by_use_;
  Cover without_copies_, all_;
  std::int64_t idle_ = 0;
};

}  // namespace wafer::trace
