title: Convolution in one dimension
level: easy
statement: >-
  Slide `taps` weights over a signal of `n` floats. The output has `n - taps + 1` values: `output[i]` is the sum over
  `j` of `signal[i + j] * weights[j]`.
hint: >-
  Neighbouring outputs share nearly all their inputs. Keep a stretch of the signal, with its halo, in shared memory.
parameters: >-
  const float* signal, const float* weights, float* output, int n, int taps
threads: n - taps + 1
data: signal, weights
tests:
  - {n: 5, taps: 5}
  - {n: 100, taps: 1}
  - {n: 1031, taps: 31}
  - {n: 20011, taps: 257}
benchmarks:
  - {n: 8388617, taps: 129}
cpu_benchmarks:
  - {n: 200003, taps: 33}
