# The programs that `wafer doctor` looks for. One with a vendor is advised only where that vendor's GPU could be.
tools:
  - {name: c++, kind: compiler, get: "Install your distribution's g++ package."}
  - {name: nvcc, kind: compiler, vendor: nvidia, get: "Install the CUDA Toolkit: https://developer.nvidia.com/cuda-downloads"}
  - {name: hipcc, kind: compiler, vendor: amd, get: "Install ROCm: https://rocm.docs.amd.com"}
  - {name: ncu, kind: profiler, vendor: nvidia, get: "Nsight Compute comes with the CUDA Toolkit."}
  - {name: nsys, kind: profiler, vendor: nvidia, get: "Nsight Systems comes with the CUDA Toolkit."}
  - {name: compute-sanitizer, kind: checker, vendor: nvidia, get: "It comes with the CUDA Toolkit."}
  - {name: rocprofv3, kind: profiler, vendor: amd, get: "Install ROCm's rocprofiler-sdk package."}
  - {name: rocprof-compute, kind: profiler, vendor: amd, get: "Install ROCm's rocprofiler-compute package."}
  - {name: rocprof-sys-run, kind: profiler, vendor: amd, get: "Install ROCm's rocprofiler-systems package."}
