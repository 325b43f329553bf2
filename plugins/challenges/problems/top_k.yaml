title: The k largest of each row
level: hard
statement: >-
  For each of `rows` rows of `cols` scores, write the `k` largest in falling order, and their columns. The scores of a
  row all differ, and `k` is at most 32.
hint: >-
  Let each warp keep its best `k` in registers, one to a lane. Most scores are below the smallest of them, and cost
  one comparison.
parameters: >-
  const float* scores, float* values, int32_t* columns, int rows, int cols, int k
threads: rows
data: scores, k
tests:
  - {rows: 2, cols: 5, k: 5}
  - {rows: 5, cols: 33, k: 1}
  - {rows: 9, cols: 1025, k: 7}
  - {rows: 3, cols: 20011, k: 32}
benchmarks:
  - {rows: 1021, cols: 32003, k: 8}
cpu_benchmarks:
  - {rows: 127, cols: 4099, k: 8}
