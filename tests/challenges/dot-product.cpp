extern "C" void solve(const float* a, const float* b, float* output, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += double(a[i]) * b[i];
  output[0] = sum;
}
