"""Kernels in CUDA, HIP and C++: compiling them, and calling their `solve`."""
