title: Sparse matrix times vector
level: hard
statement: >-
  A matrix of `rows` by `cols` has `nonzeros` entries, in compressed rows. Those of row `r` lie from `starts[r]` up to
  `starts[r + 1]` in `columns` and `values`. Multiply it by the vector `x`. Rows differ much in length, and some are
  empty.
hint: >-
  A thread for each row leaves most of a warp waiting for the longest. Try a warp for each row, or an equal share of
  the entries for each thread.
parameters: >-
  const int32_t* starts, const int32_t* columns, const float* values, const float* x, float* output, int rows, int
  cols, int nonzeros
threads: rows
data: starts, columns, values, x
tests:
  - {rows: 1, cols: 3, nonzeros: 2}
  - {rows: 33, cols: 17, nonzeros: 20}
  - {rows: 1025, cols: 999, nonzeros: 20011}
  - {rows: 5003, cols: 7001, nonzeros: 100003}
benchmarks:
  - {rows: 1000003, cols: 1000003, nonzeros: 16777259}
cpu_benchmarks:
  - {rows: 20011, cols: 20011, nonzeros: 400009}
