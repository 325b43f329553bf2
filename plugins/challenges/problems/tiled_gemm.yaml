title: Tiled matrix product
level: hard
statement: >-
  Multiply `a`, of `m` rows and `k` columns, by `b`, of `k` rows and `n` columns, in full fp32.
hint: >-
  Stage tiles of both in shared memory, and let each thread keep a small block of the output, such as 8 by 8, in
  registers. No size is a multiple of your tile.
parameters: >-
  const float* a, const float* b, float* output, int m, int n, int k
threads: m * n
data: a, b
tests:
  - {m: 1, n: 3, k: 2}
  - {m: 17, n: 33, k: 9}
  - {m: 64, n: 64, k: 64}
  - {m: 129, n: 257, k: 255}
benchmarks:
  - {m: 2047, n: 2049, k: 2051}
cpu_benchmarks:
  - {m: 191, n: 193, k: 195}
