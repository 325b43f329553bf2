// The field numbers in this plugin are those of protos/perfetto/trace in Perfetto's repository.
#pragma once

#include "message.hpp"

namespace wafer::perfetto {

using protobuf::Message;

/// Sums and products that wrap, as a damaged time may make them.
inline std::int64_t plus(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
inline std::int64_t times(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

}  // namespace wafer::perfetto
