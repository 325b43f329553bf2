extern "C" void solve(const float* matrix, float* output, int rows, int cols) {
  for (int row = 0; row < rows; ++row) {
    for (int col = 0; col < cols; ++col) output[col * rows + row] = matrix[row * cols + col];
  }
}
