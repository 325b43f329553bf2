title: Layer normalisation
level: medium
statement: >-
  Normalise each of `rows` rows of `cols` floats: `(x - mean) / sqrt(variance + eps) * weight + bias`. The variance
  divides by `cols`. `weight` and `bias` have one value for each column.
hint: >-
  Keep the row in registers, so that it is read once. The means are far from zero, so the mean of the squares less the
  squared mean loses digits.
parameters: >-
  const float* x, const float* weight, const float* bias, float* output, int rows, int cols, float eps
threads: rows
data: x, weight, bias, eps
tests:
  - {rows: 1, cols: 7}
  - {rows: 5, cols: 33}
  - {rows: 17, cols: 1025}
  - {rows: 3, cols: 12289}
benchmarks:
  - {rows: 8191, cols: 4099}
cpu_benchmarks:
  - {rows: 257, cols: 1021}
