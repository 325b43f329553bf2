title: Causal attention
level: hard
statement: >-
  `q`, `k` and `v` have the shape `[heads, tokens, dim]`, and `dim` is at most 128. For each head, write `softmax(q kᵀ
  / sqrt(dim)) v`, in which a token attends to itself and to those before it.
hint: >-
  Never store the scores. Walk over tiles of keys with a running maximum and sum, and skip the tiles above the
  diagonal.
parameters: >-
  const float* q, const float* k, const float* v, float* output, int heads, int tokens, int dim
threads: heads * tokens
data: q, k, v
tests:
  - {heads: 1, tokens: 2, dim: 4}
  - {heads: 3, tokens: 17, dim: 24}
  - {heads: 2, tokens: 129, dim: 64}
  - {heads: 2, tokens: 200, dim: 128}
benchmarks:
  - {heads: 16, tokens: 2053, dim: 64}
cpu_benchmarks:
  - {heads: 2, tokens: 257, dim: 64}
