title: Vector addition
level: easy
statement: >-
  Add two vectors of `n` floats: `output[i] = a[i] + b[i]`.
hint: >-
  Memory is the limit. Load four floats at a time, and mind that `n` need not be a multiple of four.
parameters: >-
  const float* a, const float* b, float* output, int n
threads: n
data: a, b
tests:
  - {n: 1}
  - {n: 255}
  - {n: 4099}
  - {n: 100003}
benchmarks:
  - {n: 33554433}
cpu_benchmarks:
  - {n: 1000003}
