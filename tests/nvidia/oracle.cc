// Reads the limits of an SM and the needs of a block from each line, and prints what NVIDIA's own header makes of them.
#include <cuda_occupancy.h>

#include <iostream>

int main() {
  cudaOccDeviceProp gpu;
  cudaOccFuncAttributes kernel;
  int threads = 0;
  std::size_t shared = 0;
  while (std::cin >> gpu.computeMajor >> gpu.computeMinor >> gpu.maxThreadsPerMultiprocessor >> gpu.sharedMemPerMultiprocessor >>
         gpu.sharedMemPerBlockOptin >> threads >> kernel.numRegs >> shared) {
    gpu.maxThreadsPerBlock = kernel.maxThreadsPerBlock = 1024;
    gpu.regsPerBlock = gpu.regsPerMultiprocessor = 65536;
    gpu.warpSize = 32;
    gpu.numSms = 1;
    gpu.sharedMemPerBlock = 48 << 10;
    gpu.reservedSharedMemPerBlock = gpu.sharedMemPerMultiprocessor - gpu.sharedMemPerBlockOptin;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = gpu.sharedMemPerBlockOptin;
    const cudaOccDeviceState state;
    cudaOccResult result{};
    cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &kernel, &state, threads, shared);
    std::cout << result.activeBlocksPerMultiprocessor << '\n';
  }
}
