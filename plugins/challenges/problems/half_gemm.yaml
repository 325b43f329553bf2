title: Matrix product on tensor cores
level: hard
statement: >-
  Multiply `a`, of `m` rows and `k` columns, by the transpose of `b`, of `n` rows and `k` columns. All three are fp16.
  Accumulate in fp32. `k` is a multiple of 8, so every row starts on 16 bytes.
hint: >-
  Start with WMMA or MFMA on tiles of 16 by 16, padded with zeros at the edges. Then load the next tile while this one
  is multiplied.
parameters: >-
  const half* a, const half* b, half* output, int m, int n, int k
threads: m * n
data: a, b
tests:
  - {m: 1, n: 3, k: 8}
  - {m: 17, n: 33, k: 24}
  - {m: 64, n: 64, k: 64}
  - {m: 129, n: 130, k: 264}
benchmarks:
  - {m: 4088, n: 4104, k: 4096}
cpu_benchmarks:
  - {m: 95, n: 97, k: 136}
