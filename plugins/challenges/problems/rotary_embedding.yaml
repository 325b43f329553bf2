title: Rotary position embedding
level: medium
statement: >-
  `x` has the shape `[tokens, heads, dim]`, and `angles` the shape `[tokens, dim / 2]`. In each head, element `i` and
  element `i + dim / 2` form a point `(u, v)`. Rotate it by its token's angle `i`, to `(u cos - v sin, u sin + v
  cos)`.
hint: >-
  All heads of a token share their angles, so take each sine and cosine once.
parameters: >-
  const float* x, const float* angles, float* output, int tokens, int heads, int dim
threads: tokens * heads * dim / 2
data: x, angles
tests:
  - {tokens: 1, heads: 1, dim: 2}
  - {tokens: 7, heads: 3, dim: 6}
  - {tokens: 33, heads: 5, dim: 80}
  - {tokens: 129, heads: 8, dim: 128}
benchmarks:
  - {tokens: 8191, heads: 32, dim: 128}
cpu_benchmarks:
  - {tokens: 257, heads: 8, dim: 128}
