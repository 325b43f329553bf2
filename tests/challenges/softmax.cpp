#include <algorithm>
#include <cmath>

extern "C" void solve(const float* logits, float* output, int rows, int cols) {
  for (int row = 0; row < rows; ++row, logits += cols, output += cols) {
    const float peak = *std::max_element(logits, logits + cols);
    double sum = 0;
    for (int col = 0; col < cols; ++col) sum += output[col] = std::exp(logits[col] - peak);
    for (int col = 0; col < cols; ++col) output[col] /= sum;
  }
}
