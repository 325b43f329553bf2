// How many blocks of a kernel fit on one SM.
#pragma once

#include <cstdint>
#include <string>

#include <wafer/json.hpp>

namespace wafer::cuda {

struct SmLimits {
  std::int64_t warps, blocks, registers, shared_bytes;
  /// What the driver takes of the shared memory for each block. There is none before Ampere.
  std::int64_t reserved_bytes;
};

struct BlockNeeds {
  std::int64_t threads, registers_per_thread, shared_bytes;
};

/// {"blocks_per_sm", "warps_per_sm", "theoretical_pct", "limited_by": [RESOURCE], "block_limits": {RESOURCE: BLOCKS},
///  "to_gain_a_block": {RESOURCE: MOST}}. The last is null where no shrinking helps.
Object occupancy(const SmLimits& sm, const BlockNeeds& block);

/// "registers and shared memory"
std::string describe_limit(const Json& occupancy);
/// "at most 64 registers per thread", or nothing.
std::string describe_shrinking(const Json& occupancy);

}  // namespace wafer::cuda
