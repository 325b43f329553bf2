extern "C" void solve(const _Float16* a, const _Float16* b, _Float16* output, int m, int n, int k) {
  for (int i = 0; i < m * n; ++i) {
    float sum = 0;
    for (int j = 0; j < k; ++j) sum += float(a[i / n * k + j]) * float(b[i % n * k + j]);
    output[i] = sum;
  }
}
