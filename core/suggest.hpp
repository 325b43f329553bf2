#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wafer::core {

/// The fewest insertions, deletions, replacements and swaps of neighbours between two words, ignoring case.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// "Did you mean 'X'?" for the candidate that `typed` is most likely a slip for, or else `otherwise`.
std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates,
                         const std::string& otherwise = {});

}  // namespace wafer::core
