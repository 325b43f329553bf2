#include "suggest.hpp"

#include <algorithm>
#include <cctype>

namespace wafer::core {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i])) == std::tolower(static_cast<unsigned char>(b[j]));
  };
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + !same(i - 1, j - 1)});
      if (i > 1 && j > 1 && same(i - 1, j - 2) && same(i - 2, j - 1)) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& candidates,
                         const std::string& otherwise) {
  const std::size_t letters = typed.size() - std::min(typed.find_first_not_of('-'), typed.size());
  // One slip in three letters, and never more than three: beyond that it is another word.
  std::size_t best_distance = std::clamp<std::size_t>(letters / 3, 1, 3) + 1;
  const std::string* best = nullptr;
  for (const std::string& candidate : candidates) {
    const bool abbreviated = letters >= 3 && (candidate.starts_with(typed) || candidate.ends_with(typed));
    const std::size_t distance = abbreviated ? 1 : edit_distance(typed, candidate);
    if (distance < best_distance) {
      best_distance = distance;
      best = &candidate;
    }
  }
  return best ? "Did you mean '" + *best + "'?" : otherwise;
}

}  // namespace wafer::core
