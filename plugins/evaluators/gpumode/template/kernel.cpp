// Your kernel. solve() takes the input tensors, then the outputs, then any of the problem's numbers by name.
#include <algorithm>
#include <cmath>

extern "C" void solve(const float* logits, float* output, int rows, int cols, float temperature) {
  for (int row = 0; row < rows; ++row, logits += cols, output += cols) {
    const float peak = *std::max_element(logits, logits + cols);
    float sum = 0;
    for (int col = 0; col < cols; ++col) sum += output[col] = std::exp((logits[col] - peak) / temperature);
    for (int col = 0; col < cols; ++col) output[col] /= sum;
  }
}
