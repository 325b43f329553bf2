title: Softmax
level: medium
statement: >-
  Write the softmax of each of `rows` rows of `cols` logits: `exp(x) / sum(exp(x))`. Some logits are large enough for
  `exp` to overflow.
hint: >-
  Subtract the row's maximum. One pass can find the maximum and the sum together, by rescaling the sum whenever the
  maximum grows.
parameters: >-
  const float* logits, float* output, int rows, int cols
threads: rows
data: logits
tests:
  - {rows: 3, cols: 2}
  - {rows: 5, cols: 33}
  - {rows: 17, cols: 1025}
  - {rows: 3, cols: 50021}
benchmarks:
  - {rows: 4099, cols: 4093}
cpu_benchmarks:
  - {rows: 257, cols: 1021}
