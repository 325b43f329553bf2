#include <cmath>

extern "C" void solve(const float* x, const float* weight, const float* bias, float* output, int rows, int cols,
                      float eps) {
  for (int row = 0; row < rows; ++row, x += cols, output += cols) {
    double mean = 0;
    double variance = 0;
    for (int col = 0; col < cols; ++col) mean += double(x[col]) / cols;
    for (int col = 0; col < cols; ++col) variance += (x[col] - mean) * (x[col] - mean) / cols;
    for (int col = 0; col < cols; ++col)
      output[col] = (x[col] - mean) / std::sqrt(variance + eps) * weight[col] + bias[col];
  }
}
