#include <cmath>

extern "C" void solve(const float* x, const float* angles, float* output, int tokens, int heads, int dim) {
  const int pairs = dim / 2;
  for (int head = 0; head < tokens * heads; ++head, x += dim, output += dim) {
    for (int i = 0; i < pairs; ++i) {
      const float angle = angles[head / heads * pairs + i];
      output[i] = x[i] * std::cos(angle) - x[i + pairs] * std::sin(angle);
      output[i + pairs] = x[i] * std::sin(angle) + x[i + pairs] * std::cos(angle);
    }
  }
}
