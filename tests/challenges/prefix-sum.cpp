#include <cstdint>

extern "C" void solve(const int32_t* values, int32_t* output, int n) {
  int32_t sum = 0;
  for (int i = 0; i < n; ++i) output[i] = sum += values[i];
}
