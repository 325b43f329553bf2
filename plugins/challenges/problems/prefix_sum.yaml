title: Prefix sum
level: hard
statement: >-
  Write the running sum of `n` integers: `output[i]` is the sum of `values[0]` to `values[i]`, both included.
hint: >-
  Scan each block, scan the blocks' totals, and add those back. A pointer named `workspace` gets you scratch memory.
  One pass is possible if each block looks back at those before it.
parameters: >-
  const int32_t* values, int32_t* output, int n
threads: n
data: values
tests:
  - {n: 2}
  - {n: 33}
  - {n: 1025}
  - {n: 1048583}
benchmarks:
  - {n: 33554467}
cpu_benchmarks:
  - {n: 1000003}
