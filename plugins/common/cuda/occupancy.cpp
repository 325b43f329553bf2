#include "occupancy.hpp"

#include <algorithm>

#include <fmt/ranges.h>

namespace wafer::cuda {
namespace {

constexpr std::int64_t kWarp = 32;
// A warp gets its registers in these units, from one of the SM's four partitions.
constexpr std::int64_t kRegisterUnit = 256;
constexpr std::int64_t kPartitions = 4;

std::int64_t units_of(std::int64_t amount, std::int64_t unit) { return (amount + unit - 1) / unit; }

}  // namespace

Object occupancy(const SmLimits& sm, const BlockNeeds& block) {
  const std::int64_t warps = units_of(block.threads, kWarp);
  const std::int64_t shared_unit = sm.reserved_bytes > 0 ? 128 : 256;
  const std::int64_t warp_registers = units_of(block.registers_per_thread * kWarp, kRegisterUnit) * kRegisterUnit;
  const std::int64_t shared = units_of(block.shared_bytes + sm.reserved_bytes, shared_unit) * shared_unit;
  const std::pair<const char*, std::int64_t> limits[] = {
      {"warps", sm.warps / warps},
      {"blocks", sm.blocks},
      {"registers", warp_registers == 0 ? -1 : sm.registers / kPartitions / warp_registers * kPartitions / warps},
      {"shared_memory", shared == 0 ? -1 : sm.shared_bytes / shared}};

  std::int64_t blocks = sm.blocks;
  for (const auto& limit : limits) blocks = limit.second < 0 ? blocks : std::min(blocks, limit.second);
  Object by_resource, most;
  Array limiting;
  for (const auto& [resource, limit] : limits) {
    by_resource[resource] = limit < 0 ? Json() : Json(limit);
    if (limit == blocks) limiting.emplace_back(resource);
  }

  const std::int64_t wanted = blocks + 1;
  if (limits[2].second == blocks)
    most["registers_per_thread"] =
        sm.registers / kPartitions / units_of(wanted * warps, kPartitions) / kRegisterUnit * kRegisterUnit / kWarp;
  if (limits[3].second == blocks)
    most["shared_bytes"] = sm.shared_bytes / wanted / shared_unit * shared_unit - sm.reserved_bytes;
  const bool can_gain = wanted <= std::min(limits[0].second, sm.blocks) &&
                        std::ranges::all_of(most, [](const auto& entry) { return entry.value().get_int64() >= 0; });
  return {{"blocks_per_sm", blocks},
          {"warps_per_sm", blocks * warps},
          {"theoretical_pct", 100.0 * static_cast<double>(blocks * warps) / static_cast<double>(sm.warps)},
          {"limited_by", limiting},
          {"block_limits", by_resource},
          {"to_gain_a_block", can_gain ? Json(most) : Json()}};
}

std::string describe_limit(const Json& occupancy) {
  std::vector<std::string> words = texts(occupancy, "limited_by");
  for (std::string& word : words) {
    word = word == "warps"           ? "the SM's warp slots"
           : word == "blocks"        ? "the SM's block slots"
           : word == "shared_memory" ? "shared memory"
                                     : word;
  }
  return fmt::format("{}", fmt::join(words, " and "));
}

std::string describe_shrinking(const Json& occupancy) {
  const Json& most = member(occupancy, "to_gain_a_block");
  std::vector<std::string> parts;
  if (const auto count = integer(most, "registers_per_thread"))
    parts.push_back(fmt::format("at most {} registers per thread", *count));
  if (const auto bytes = integer(most, "shared_bytes"))
    parts.push_back(fmt::format("at most {} bytes of shared memory per block", *bytes));
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace wafer::cuda
