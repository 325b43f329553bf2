title: Matrix transpose
level: easy
statement: >-
  `matrix` has `rows` rows and `cols` columns. Write its transpose, which has `cols` rows and `rows` columns.
hint: >-
  Either the reads or the writes are strided, unless a tile goes through shared memory. Pad the tile by one column
  against bank conflicts.
parameters: >-
  const float* matrix, float* output, int rows, int cols
threads: rows * cols
data: matrix
tests:
  - {rows: 1, cols: 7}
  - {rows: 33, cols: 31}
  - {rows: 64, cols: 64}
  - {rows: 257, cols: 129}
benchmarks:
  - {rows: 4099, cols: 8191}
cpu_benchmarks:
  - {rows: 701, cols: 903}
