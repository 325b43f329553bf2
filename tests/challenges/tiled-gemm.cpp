extern "C" void solve(const float* a, const float* b, float* output, int m, int n, int k) {
  for (int i = 0; i < m * n; ++i) {
    float sum = 0;
    for (int j = 0; j < k; ++j) sum += a[i / n * k + j] * b[j * n + i % n];
    output[i] = sum;
  }
}
