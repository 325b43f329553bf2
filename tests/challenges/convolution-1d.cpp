extern "C" void solve(const float* signal, const float* weights, float* output, int n, int taps) {
  for (int i = 0; i + taps <= n; ++i) {
    output[i] = 0;
    for (int j = 0; j < taps; ++j) output[i] += signal[i + j] * weights[j];
  }
}
