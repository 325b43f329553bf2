#include <cstdint>

extern "C" void solve(const int32_t* starts, const int32_t* columns, const float* values, const float* x, float* output,
                      int rows) {
  for (int row = 0; row < rows; ++row) {
    output[row] = 0;
    for (int i = starts[row]; i < starts[row + 1]; ++i) output[row] += values[i] * x[columns[i]];
  }
}
