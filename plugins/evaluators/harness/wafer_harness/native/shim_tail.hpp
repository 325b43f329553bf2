// What follows a kernel's file: see shim_head.hpp.
#ifdef __HIP__
#include <hip/hip_runtime.h>

// The headers of HIP 5.2, which Debian 12 has, call this function, and later device libraries lack it.
#if HIP_VERSION < 50300000
extern "C" __device__ inline void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order,
                                                           __memory_scope wafer_scope) {
  if (wafer_scope == __memory_scope_work_group) return __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  if (wafer_scope == __memory_scope_device) return __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}
#endif
#endif

#ifdef WAFER_CALLS_SOLVE
// Reads and clears. A static CUDA runtime keeps its errors to itself, so only code in this library can do that.
static const char* wafer_take_error() {
#if defined(__HIP__)
  if (const hipError_t wafer_error = hipGetLastError()) return hipGetErrorString(wafer_error);
#elif defined(__CUDACC__)
  if (const cudaError_t wafer_error = cudaGetLastError()) return cudaGetErrorString(wafer_error);
#endif
  return nullptr;
}

WAFER_EXPORT int wafer_describe(wafer_shim::WaferParameter* wafer_parameters, int wafer_room) {
  return wafer_shim::wafer_describe_all(solve, wafer_parameters, wafer_room);
}

WAFER_EXPORT void wafer_call(const wafer_shim::WaferSlot* wafer_slots, wafer_shim::WaferOutcome* wafer_outcome) {
  wafer_take_error();  // HIP's runtime is shared with PyTorch, which may have left one
  wafer_outcome->wafer_thrown = wafer_shim::wafer_invoke(solve, wafer_slots, &wafer_outcome->wafer_status);
  wafer_outcome->wafer_launch_error = wafer_take_error();
}
#endif
