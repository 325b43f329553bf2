# How many floating-point operations each of PyTorch's operators does. An operator that is not here is "unknown".
# Add or replace formulas in flops.yaml in the settings folder. docs/baseline.md has the functions.
#
# A multiply-add is 2. Any other arithmetic, comparison or transcendental function is 1 for each element.
# A formula sees only the arguments, by their position, because a trace records no outputs.
# A name with no namespace is in aten::, and one that ends in _ has the formula of the one that does not.
version: 1
formulas:
  # Matrix products. matmul, linear and einsum come down to these.
  - flops: 2 * numel(0) * dim(1, -1)
    of: [mm, bmm, _int_mm, _scaled_mm]
  - flops: 2 * numel(1) * dim(2, -1) + numel(1) / max(dim(1, -1), 1) * dim(2, -1)
    of: [addmm, baddbmm, _addmm_activation]
  - flops: 2 * numel(1) * dim(2, -1) + dim(1, 1) * dim(2, 2)
    of: [addbmm]
  - flops: 2 * numel(0)
    of: [mv, dot, vdot]
  - flops: 2 * numel(1) + dim(1, 0)
    of: [addmv]
  - flops: 2 * numel(1) * numel(2)
    of: [addr]

  # Convolutions: input, weight, bias, stride, padding, dilation, transposed, output padding, groups
  - flops: 2 * numel(1) * if(value(6), numel(0) / dim(0, 1), dim(0, 0) * windows()) + dim(0, 0) * numel(2) * windows()
    of: [convolution, _convolution]

  # Attention: query, key, value. Only its two products count, and a causal mask halves them.
  - flops: 2 * numel(0) / dim(0, -1) * dim(1, -2) * (dim(0, -1) + dim(2, -1)) / if(value(4), 2, 1)
    of: [_scaled_dot_product_flash_attention, _scaled_dot_product_flash_attention_for_cpu]
  - flops: 2 * numel(0) / dim(0, -1) * dim(1, -2) * (dim(0, -1) + dim(2, -1)) / if(value(5), 2, 1)
    of: [scaled_dot_product_attention, _scaled_dot_product_fused_attention_overrideable]
  - flops: 2 * numel(0) / dim(0, -1) * dim(1, -2) * (dim(0, -1) + dim(2, -1)) / if(value(6), 2, 1)
    of: [_scaled_dot_product_efficient_attention, _scaled_dot_product_cudnn_attention]

  # Elementwise
  - flops: broadcast()
    of: [add, sub, rsub, mul, div, true_divide, floor_divide, remainder, fmod, pow, neg, abs, sign, sgn, reciprocal,
         sqrt, rsqrt, exp, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, asin, acos, atan, atan2, sinh,
         cosh, tanh, asinh, acosh, atanh, erf, erfc, erfinv, floor, ceil, round, trunc, frac, maximum,
         minimum, fmax, fmin, clamp_min, clamp_max, relu, threshold, eq, ne, lt, le, gt, ge, isnan, isinf,
         logical_and, logical_or, logical_not, logical_xor, bitwise_and, bitwise_or, bitwise_xor, bitwise_not,
         copysign, hypot]
  - flops: 2 * broadcast()
    of: [clamp, hardtanh, leaky_relu, _prelu_kernel, addcmul, addcdiv]
  - flops: 3 * broadcast()
    of: [sigmoid, lerp, softplus, logit]
  - flops: 4 * broadcast()
    of: [silu, elu, celu, hardsigmoid, log_sigmoid_forward]
  - flops: 5 * broadcast()
    of: [gelu, hardswish, mish]
  - flops: 2 * numel(0)
    of: [glu]

  # Reductions. min and max are elementwise when given two tensors.
  - flops: numel(0)
    of: [sum, nansum, mean, prod, amax, amin, argmax, argmin, all, any, cumsum, cumprod, cummax, cummin, count_nonzero,
         _adaptive_avg_pool2d, _adaptive_avg_pool3d]
  - flops: broadcast()
    of: [max, min]
  - flops: 2 * numel(0)
    of: [linalg_vector_norm, norm, aminmax]
  - flops: 4 * numel(0)
    of: [var, std, var_mean, std_mean, logsumexp]

  # Softmax takes the maximum, subtracts it, exponentiates, sums and divides.
  - flops: 5 * numel(0)
    of: [_softmax, _log_softmax, _safe_softmax]

  # A normalisation takes the mean, subtracts it, squares, sums and scales. Its weight and its bias add 1 each.
  - flops: numel(0) * (5 + has(2) + has(3))
    of: [native_layer_norm]
  - flops: numel(0) * (5 + has(1) + has(2))
    of: [native_group_norm]
  - flops: numel(0) * (3 + has(2))
    of: [_fused_rms_norm]
  # With running statistics it only subtracts and scales.
  - flops: numel(0) * (if(value(5), 5, 2) + has(1) + has(2))
    of: [native_batch_norm, _native_batch_norm_legit, cudnn_batch_norm, miopen_batch_norm]
  - flops: numel(0) * (2 + has(1) + has(2))
    of: [_native_batch_norm_legit_no_training]

  # These only make, move or select data.
  - flops: "0"
    of: [empty, empty_like, empty_strided, new_empty, new_empty_strided, zeros, zeros_like, new_zeros, ones, ones_like,
         new_ones, full, full_like, new_full, scalar_tensor, arange, eye, fill, zero, clone, copy, _to_copy,
         _unsafe_view, _local_scalar_dense, lift_fresh_copy, resize, set, cat, stack, repeat, flip, roll,
         tril, triu, constant_pad_nd, reflection_pad1d, reflection_pad2d, replication_pad1d,
         replication_pad2d, embedding, index, index_select, gather, take, scatter, masked_fill, masked_select,
         where, slice_scatter, select_scatter, diag_embed, pixel_shuffle, pixel_unshuffle, im2col,
         upsample_nearest2d, unsafe_split, unsafe_split_with_sizes]
