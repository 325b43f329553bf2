# What the names in a trace tell. Rules in kernels.yaml in the config folder come before these.
#
# In each list, the first rule with a matching pattern wins. * stands for any text, and the letter case does not matter.
version: 1

# No profiler records the library, so it is inferred.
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

# A kernel that matches none is tried again with the name of its operator. In the GPU's timeline, `communication` and
# `copy` count as such, and all the others as computation. `elementwise` and `reduction` are worth fusing.
families:
  - {name: communication, patterns: ["*nccl*", "*rccl*", "*cross_device_reduce*"]}
  - {name: copy, patterns: ["memory_copy_*", "__amd_rocclr_copybuffer*"]}
  - {name: fill, patterns: ["__amd_rocclr_fillbuffer*"]}
  - {name: compiled, patterns: ["triton_poi_*", "triton_red_*", "triton_per_*", "triton_for_*", "triton__*", "triton_"]}
  - {name: custom collective, patterns: ["*all_reduce*", "*allreduce*", "*all_gather*", "*allgather*", "*reduce_scatter*", "*deep_ep*", "*nvshmem*"]}
  - {name: attention, patterns: ["*attention*", "*flash_fwd*", "*flash_bwd*", "*flash::*", "*fmha*", "*attn*", "bwd_kernel_*", "bwd_preprocess*", "*sdpa*", "*paged_kv*"]}
  - {name: optimizer, patterns: ["*multi_tensor_apply*", "*adam*"]}
  - {name: normalisation, patterns: ["*batch_norm*", "*batchnorm*", "*::bn_*", "*layer_norm*", "*layernorm*", "*rms_norm*", "*rmsnorm*", "*group_norm*", "*groupnorm*", "*rowwisemoments*", "*gammabeta*"]}
  - {name: pooling, patterns: ["*max_pool*", "*avg_pool*", "*average_pool*", "*pooling*"]}
  - {name: softmax, patterns: ["*softmax*"]}
  - {name: convolution, patterns: ["*fprop*", "*dgrad*", "*wgrad*", "*convol*", "*conv?d*", "*_conv_*", "*depthwise*", "*winograd*", "*scudnn*", "*hcudnn*", "*implicit_gemm*", "igemm_*", "*im2col*", "*col2im*", "*cudnn*", "*miopen*", "batched_transpose_*", "transpose_?chw2*", "transpose_cnhw2*", "subtensorop*"]}
  # FBGEMM is a library of embeddings.
  - {name: matmul, patterns: ["gemm*", "*[!b]gemm*", "*gemv*", "*matmul*", "cijk_*", "custom_cijk_*", "nvjet_*", "bmm_*", "*splitkreduce*", "*cublas*", "*rocblas*", "*marlin*", "triton_tem_*", "aten::mm", "aten::addmm", "aten::bmm"]}
  - {name: expert routing, patterns: ["*moe*", "*routing*"]}
  - {name: embedding, patterns: ["*split_embedding*", "*embeddingbag*", "*embedding_bag*", "*embedding_backward*"]}
  - {name: sort and scan, patterns: ["*sort*", "*scan*", "*topk*"]}
  - {name: data movement, patterns: ["*catarray*", "*indexselect*", "*index_select*", "*index_elementwise*", "*indexing_backward*", "*gather*", "*scatter*", "*permute*", "*transpose*", "*reshape_and_cache*"]}
  - {name: reduction, patterns: ["*reduce*", "*reduction*"]}
  - {name: elementwise, patterns: ["*elementwise*", "*pointwise*", "*dropout*", "*rotary*", "*act_and_mul*", "*quant*", "*saxpy*", "*vector_add*", "*vectoradd*", "*vecadd*", "cupy_*__*"]}
  - {name: FFT, patterns: ["*fft*"]}

# An operator of one backend, and the operator that it is a part of on every backend.
portable:
  - {name: "aten::convolution_backward", patterns: ["aten::cudnn_convolution*_backward*", "aten::miopen_*convolution*_backward*"]}
  - {name: "aten::convolution", patterns: ["aten::cudnn_convolution*", "aten::miopen_*convolution*", "aten::_conv_depthwise2d", "aten::conv_depthwise3d"]}
  - {name: "aten::native_batch_norm_backward", patterns: ["aten::cudnn_batch_norm_backward", "aten::miopen_batch_norm_backward"]}
  - {name: "aten::batch_norm", patterns: ["aten::cudnn_batch_norm", "aten::miopen_batch_norm", "aten::native_batch_norm"]}
  - {name: "aten::_scaled_dot_product_flash_attention_backward", patterns: ["aten::_flash_attention_backward"]}
  - {name: "aten::_scaled_dot_product_efficient_attention_backward", patterns: ["aten::_efficient_attention_backward"]}
  - {name: "aten::_scaled_dot_product_cudnn_attention_backward", patterns: ["aten::_cudnn_attention_backward"]}
  - {name: "aten::scaled_dot_product_attention", patterns: ["aten::_*_attention_forward", "aten::_scaled_dot_product_*_attention"]}

# The ranges that mark a step. The first rule whose ranges launch work is used, and a guess only if that is most of it.
steps:
  - {name: PyTorch, patterns: ["profilerstep#*"]}
  - {name: vLLM, patterns: ["execute_*context_*generation_*"]}
  - {name: iterations, guess: true, patterns: ["iter", "iter[ _#0-9]*", "iteration*", "train[ _]step*", "training[ _]step*"]}
  - {name: steps, guess: true, patterns: ["step", "step[ _#0-9]*", "batch[ _#0-9]*"]}

# The ranges of a language model's two phases. A batch with any prompt in it is prefill.
phases:
  - {name: decode, patterns: ["execute_*context_0(*", "*decode", "*decode[!r]*"]}
  - {name: prefill, patterns: ["execute_*context_*", "*prefill*"]}

# A model's layers, for --layers.
layers:
  - {name: PyTorch, patterns: ["nn.module: *layer_[0-9]*", "nn.module: *block_[0-9]*", "nn.module: bottleneck_*"]}
  - {name: ranges, patterns: ["layer[ _.][0-9]*", "*layers.[0-9]", "*layers.[0-9][0-9]"]}

# API calls in which the host may wait for the GPU.
blocking:
  - {name: waits, patterns: ["*synchronize*", "cudafree", "cudafree_v*", "hipfree"]}
  - {name: copies, patterns: ["cudamemcpy", "cudamemcpy_v*", "cudamemcpy2d", "cumemcpydtoh", "cumemcpydtoh_v2", "hipmemcpy", "hipmemcpywithstream", "hipmemcpydtoh", "hipmemcpyhtod"]}
