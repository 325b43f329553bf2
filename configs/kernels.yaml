# What a kernel's name tells of it. Rules in kernels.yaml in the settings folder come before these.
#
# No profiler records the library, so it is inferred. The first rule with a matching pattern wins. * stands for any
# text, and the letter case does not matter.
version: 1
libraries:
  - {name: NCCL or RCCL, patterns: ["*nccl*", "*rccl*"]}
  - {name: Triton, patterns: ["triton_*"]}
  - {name: cuDNN, patterns: ["*cudnn*", "*xmma_fprop*", "*xmma_dgrad*", "*xmma_wgrad*", "*implicit_convolve*", "*winograd_nonfused*"]}
  - {name: FlashAttention, patterns: ["*flash_fwd*", "*flash_bwd*", "*flash::*"]}
  - {name: AOTriton, patterns: ["attn_fwd*", "bwd_kernel_*"]}
  - {name: cuBLAS, patterns: ["*cublas*", "*xmma_gemm*", "nvjet_*", "ampere_*gemm*", "turing_*gemm*", "volta_*gemm*", "*gemv2?_kernel*", "*gemvx::*", "*gemmk1_kernel*", "*gemvnsp_kernel*"]}
  - {name: CUTLASS, patterns: ["*cutlass*"]}
  - {name: hipBLASLt or rocBLAS, patterns: ["cijk_*", "custom_cijk_*", "*rocblas*", "*hipblaslt*"]}
  - {name: MIOpen, patterns: ["*miopen*", "igemm_*", "naive_conv_*", "batched_transpose_*", "subtensorop*"]}
  - {name: Composable Kernel, patterns: ["* ck::*", "ck::*", "*ck_tile::*", "_zn2ck*", "_zn7ck_tile*"]}
  - {name: PyTorch, patterns: ["*at::native::*", "*at::cuda::*", "_zn2at*", "*softmax_warp_*"]}
  - {name: CUB, patterns: ["*cub::*"]}
  - {name: rocPRIM, patterns: ["*rocprim::*"]}
  - {name: cuFFT, patterns: ["*regular_fft*", "*vector_fft*"]}
  - {name: ROCm runtime, patterns: ["__amd_rocclr_*"]}
