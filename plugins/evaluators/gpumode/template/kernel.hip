// Your kernel. solve() takes the input tensors, then the outputs, then any of the problem's numbers by name.
#include <hip/hip_runtime.h>

#include <cmath>

constexpr int kThreads = 256;

// Combines one value from each thread of the block, and gives every thread the result.
template <typename Combine>
__device__ float reduce(float value, Combine combine) {
  __shared__ float values[kThreads];
  values[threadIdx.x] = value;
  __syncthreads();
  for (unsigned stride = kThreads / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + stride]);
    __syncthreads();
  }
  value = values[0];
  __syncthreads();
  return value;
}

// One block takes one row.
__global__ void softmax_rows(const float* logits, float* output, int cols, float temperature) {
  logits += static_cast<size_t>(blockIdx.x) * cols;
  output += static_cast<size_t>(blockIdx.x) * cols;

  float peak = -INFINITY;
  for (int col = threadIdx.x; col < cols; col += kThreads) peak = fmaxf(peak, logits[col]);
  peak = reduce(peak, [](float a, float b) { return fmaxf(a, b); });

  float sum = 0;
  for (int col = threadIdx.x; col < cols; col += kThreads) sum += expf((logits[col] - peak) / temperature);
  sum = reduce(sum, [](float a, float b) { return a + b; });

  for (int col = threadIdx.x; col < cols; col += kThreads) output[col] = expf((logits[col] - peak) / temperature) / sum;
}

// The pointers are to device memory. Do not synchronise: the harness waits, and reports any launch error.
extern "C" void solve(const float* logits, float* output, int rows, int cols, float temperature, hipStream_t stream) {
  softmax_rows<<<rows, kThreads, 0, stream>>>(logits, output, cols, temperature);
}
