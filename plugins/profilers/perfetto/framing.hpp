#pragma once

#include <functional>
#include <optional>
#include <string>

#include "input.hpp"

namespace wafer::perfetto {

inline constexpr std::size_t kMaxPacketBytes = 64 << 20;

/// Where a run of packets stopped making sense.
struct Break {
  enum Cause { cut_off, damaged, too_large };
  Cause cause;
  std::uint64_t offset;
};

using Refill = std::function<bool(std::string&)>;
using PacketHandler = std::function<void(std::string_view packet, std::uint64_t offset)>;

/// Gives each whole packet of a Trace message.
std::optional<Break> split_packets(const Refill& refill, const PacketHandler& handle);

/// The same for the Trace message that a packet holds compressed.
std::optional<Break> split_compressed(std::string_view packed, bool is_zstd, const PacketHandler& handle);

}  // namespace wafer::perfetto
