#include <cstdint>

extern "C" void solve(const int32_t* values, int32_t* output, int n, int bins) {
  for (int bin = 0; bin < bins; ++bin) output[bin] = 0;
  for (int i = 0; i < n; ++i) ++output[values[i]];
}
