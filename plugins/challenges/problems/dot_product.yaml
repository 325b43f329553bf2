title: Dot product
level: easy
statement: >-
  Write the dot product of two vectors of `n` floats into `output[0]`.
hint: >-
  Reduce within a warp by shuffles, then within the block. If blocks add to the output atomically, zero it first: it
  arrives poisoned.
parameters: >-
  const float* a, const float* b, float* output, int n
threads: n
data: a, b
tests:
  - {n: 1}
  - {n: 33}
  - {n: 4099}
  - {n: 250007}
benchmarks:
  - {n: 33554467}
cpu_benchmarks:
  - {n: 1000003}
