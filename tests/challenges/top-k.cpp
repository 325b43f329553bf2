#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

extern "C" void solve(const float* scores, float* values, int32_t* columns, int rows, int cols, int k) {
  std::vector<int32_t> order(cols);
  for (int row = 0; row < rows; ++row, scores += cols) {
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + k, order.end(),
                      [&](int a, int b) { return scores[a] > scores[b]; });
    for (int i = 0; i < k; ++i) {
      *columns++ = order[i];
      *values++ = scores[order[i]];
    }
  }
}
