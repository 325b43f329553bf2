#include "plugins/unit.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>
#include <wafer/error.hpp>

namespace wafer::core {
namespace {

constexpr Suffix kByteSuffixes[] = {{"b", 1},    {"k", 1e3},      {"kb", 1e3},    {"kib", 0x1p10}, {"m", 1e6},
                                    {"mb", 1e6}, {"mib", 0x1p20}, {"g", 1e9},     {"gb", 1e9},     {"gib", 0x1p30},
                                    {"t", 1e12}, {"tb", 1e12},    {"tib", 0x1p40}};
// Both vendors write KB for 1,024 bytes of shared memory or LDS.
constexpr Suffix kChipSuffixes[] = {{"b", 1}, {"k", 0x1p10}, {"kb", 0x1p10}, {"kib", 0x1p10}};
constexpr Suffix kFlopSuffixes[] = {{"flop", 1},     {"flops", 1},   {"k", 1e3},      {"kflop", 1e3},  {"kflops", 1e3},
                                    {"m", 1e6},      {"mflop", 1e6}, {"mflops", 1e6}, {"g", 1e9},      {"gflop", 1e9},
                                    {"gflops", 1e9}, {"t", 1e12},    {"tflop", 1e12}, {"tflops", 1e12}};
constexpr Suffix kPercentSuffixes[] = {{"%", 1}};

constexpr Unit kUnits[] = {{"seconds", kTimeSuffixes, 1e9, "90s or 2m"},
                           {"milliseconds", kTimeSuffixes, 1e6, "60us or 1.5ms"},
                           {"microseconds", kTimeSuffixes, 1e3, "500ns or 10us"},
                           {"bytes", kByteSuffixes, 1, "134MB or 128MiB"},
                           {"on-chip bytes", kChipSuffixes, 1, "48K"},
                           {"FLOPs", kFlopSuffixes, 1, "170M or 1.4T"},
                           {"percent", kPercentSuffixes, 1, "2%"}};

}  // namespace

std::optional<double> Unit::read(std::string_view typed) const {
  const auto total = read_figures(typed, suffixes);
  return total ? std::optional(*total / size) : std::nullopt;
}

const Unit& find_unit(const std::string& name) {
  const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
  if (unit != std::end(kUnits)) return *unit;
  throw input_error(
      fmt::format("there is no unit '{}', only {}", name, fmt::join(std::views::transform(kUnits, &Unit::name), ", ")));
}

}  // namespace wafer::core
