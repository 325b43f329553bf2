title: Histogram
level: medium
statement: >-
  Count how often each integer from 0 to `bins - 1` occurs among `n` values. Small values are far more common than
  large ones.
hint: >-
  Atomic additions to one hot counter queue up. Count in shared memory first. The output arrives poisoned, so zero it.
parameters: >-
  const int32_t* values, int32_t* output, int n, int bins
threads: n
data: values, bins
tests:
  - {n: 9, bins: 5}
  - {n: 1000, bins: 7}
  - {n: 4099, bins: 256}
  - {n: 100003, bins: 1021}
benchmarks:
  - {n: 33554467, bins: 1021}
cpu_benchmarks:
  - {n: 1000003, bins: 1021}
