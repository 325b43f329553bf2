#pragma once

#include <sched.h>

#include <algorithm>
#include <thread>

namespace wafer::input {

/// How many cores this process may use, which under Slurm or taskset is fewer than the machine has.
inline std::size_t usable_cores() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<std::size_t>(CPU_COUNT(&allowed));
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace wafer::input
