# How many floating-point operations each of PyTorch's operators does. An operator that is not here is "unknown".
# Add or replace formulas in flops.yaml in the config folder. docs/baseline.md has the functions.
#
# A multiply-add is 2. Any other arithmetic, comparison or transcendental function is 1 for each element.
# A formula sees only the arguments, by their position, because a trace records no outputs. For the same reason a trace
# needs `bytes`, the least that the operator reads and writes.
# A name with no namespace is in aten::, and one that ends in _ has the formula of the one that does not.
version: 1
formulas:
  # Matrix products. matmul, linear and einsum come down to these.
  - flops: 2 * numel(0) * dim(1, -1)
    bytes: inputs(2) + numel(0) / dim(0, -1) * dim(1, -1) * width(0)
    of: [mm, bmm, _int_mm, _scaled_mm]
  - flops: 2 * numel(1) * dim(2, -1) + numel(1) / max(dim(1, -1), 1) * dim(2, -1)
    bytes: inputs(3) + numel(1) / dim(1, -1) * dim(2, -1) * width(1)
    of: [addmm, baddbmm, _addmm_activation]
  - flops: 2 * numel(1) * dim(2, -1) + dim(1, 1) * dim(2, 2)
    bytes: inputs(3) + dim(1, 1) * dim(2, 2) * width(1)
    of: [addbmm]
  - {flops: 2 * numel(0), bytes: inputs(2), of: [mv, dot, vdot]}
  - {flops: "2 * numel(1) + dim(1, 0)", bytes: inputs(3), of: [addmv]}
  - {flops: 2 * numel(1) * numel(2), bytes: inputs(3) + numel(1) * numel(2) * width(1), of: [addr]}

  # Convolutions: input, weight, bias, stride, padding, dilation, transposed, output padding, groups
  - flops: 2 * numel(1) * if(value(6), numel(0) / dim(0, 1), dim(0, 0) * windows()) + dim(0, 0) * numel(2) * windows()
    bytes: inputs(3) + dim(0, 0) * if(value(6), dim(1, 1) * value(8), dim(1, 0)) * windows() * width(0)
    of: [convolution, _convolution]
  # The gradients of the input and of the weight each cost as much as the convolution.
  - flops: 2 * numel(2) * if(value(7), numel(1) / dim(1, 1), numel(0) / dim(0, 1)) * (value(10, 0) + value(10, 1))
    bytes: bytes(0) + (bytes(1) + bytes(2)) * (value(10, 0) + value(10, 1))
    of: [convolution_backward]

  # Attention: query, key, value. Only its two products count, and only where a causal mask lets them.
  - flops: 2 * numel(0) / dim(0, -1) / dim(0, -2) * pairs(dim(0, -2), dim(1, -2), value(4)) * (dim(0, -1) + dim(2, -1))
    bytes: &attention inputs(4) + numel(0) / dim(0, -1) * dim(2, -1) * width(0)
    of: [_scaled_dot_product_flash_attention, _scaled_dot_product_flash_attention_for_cpu]
  - flops: 2 * numel(0) / dim(0, -1) / dim(0, -2) * pairs(dim(0, -2), dim(1, -2), value(5)) * (dim(0, -1) + dim(2, -1))
    bytes: *attention
    of: [scaled_dot_product_attention, _scaled_dot_product_fused_attention_overrideable]
  - flops: 2 * numel(0) / dim(0, -1) / dim(0, -2) * pairs(dim(0, -2), dim(1, -2), value(6)) * (dim(0, -1) + dim(2, -1))
    bytes: *attention
    of: [_scaled_dot_product_efficient_attention, _scaled_dot_product_cudnn_attention]
  # Its backward pass has five products, since it computes the scores again.
  - flops: 2 * numel(1) / dim(1, -1) / dim(1, -2) * pairs(dim(1, -2), dim(2, -2), value(11)) * (3 * dim(1, -1) + 2 * dim(3, -1))
    bytes: 2 * inputs(4)
    of: [_scaled_dot_product_flash_attention_backward, _scaled_dot_product_efficient_attention_backward]
  - flops: 2 * numel(1) / dim(1, -1) / dim(1, -2) * pairs(dim(1, -2), dim(2, -2), value(14)) * (3 * dim(1, -1) + 2 * dim(3, -1))
    bytes: 2 * inputs(4)
    of: [_scaled_dot_product_cudnn_attention_backward]

  # Elementwise
  - flops: broadcast()
    bytes: &unary bytes(0) + numel(0) * width(0)
    of: [neg, abs, sign, sgn, reciprocal, sqrt, rsqrt, exp, exp2, expm1, log, log2, log10, log1p, sin, cos, tan, asin,
         acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, erfinv, floor, ceil, round, trunc, frac, relu,
         threshold, bitwise_not]
  - flops: broadcast()
    bytes: &binary inputs(2) + broadcast() * widest()
    of: [add, sub, rsub, mul, div, true_divide, floor_divide, remainder, fmod, pow, atan2, maximum, minimum, fmax, fmin,
         clamp_min, clamp_max, bitwise_and, bitwise_or, bitwise_xor, copysign, hypot, threshold_backward]
  - flops: broadcast()
    bytes: inputs(2) + broadcast()
    of: [eq, ne, lt, le, gt, ge, isnan, isinf, logical_and, logical_or, logical_not, logical_xor]
  - flops: 2 * broadcast()
    bytes: &ternary inputs(3) + broadcast() * widest()
    of: [clamp, hardtanh, leaky_relu, _prelu_kernel, addcmul, addcdiv]
  - {flops: 3 * broadcast(), bytes: *unary, of: [sigmoid, softplus, logit]}
  - {flops: 3 * broadcast(), bytes: *ternary, of: [lerp]}
  - {flops: 3 * broadcast(), bytes: *binary, of: [sigmoid_backward, tanh_backward]}
  - {flops: 4 * broadcast(), bytes: *unary, of: [silu, elu, celu, hardsigmoid, log_sigmoid_forward]}
  - {flops: 5 * broadcast(), bytes: *unary, of: [gelu, hardswish, mish]}
  - {flops: 8 * broadcast(), bytes: *binary, of: [silu_backward, gelu_backward]}
  - {flops: 2 * numel(0), bytes: 1.5 * bytes(0), of: [glu]}

  # Reductions, whose output is taken to be small. min and max are elementwise when given two tensors.
  - flops: numel(0)
    bytes: bytes(0)
    of: [sum, nansum, mean, prod, amax, amin, argmax, argmin, all, any, count_nonzero, _adaptive_avg_pool2d,
         _adaptive_avg_pool3d]
  - {flops: numel(0), bytes: *unary, of: [cumsum, cumprod, cummax, cummin]}
  - {flops: broadcast(), bytes: inputs(2), of: [max, min]}
  - {flops: 2 * numel(0), bytes: bytes(0), of: [linalg_vector_norm, norm, aminmax]}
  - {flops: 4 * numel(0), bytes: bytes(0), of: [var, std, var_mean, std_mean, logsumexp]}

  # A pool, whose borders are ignored: input, window, stride
  - flops: numel(0) * value(1, 0) * value(1, -1) / either(value(2, 0) * value(2, -1), value(1, 0) * value(1, -1))
    bytes: bytes(0)
    of: [max_pool2d_with_indices, max_pool2d, avg_pool2d]
  - {flops: 3 * broadcast(), bytes: inputs(2), of: [mse_loss]}
  - {flops: numel(1), of: [nll_loss_forward, nll_loss2d_forward]}
  - {flops: 2 * numel(0), bytes: 2 * bytes(0) + numel(0), of: [native_dropout]}
  - {flops: numel(2), of: [scatter_add]}
  - {flops: numel(3), of: [index_add]}
  - {flops: "numel(1) * dim(0, 1)", of: [_embedding_bag, _embedding_bag_forward_only]}
  - {flops: "numel(2) * either(value(3), 0)", of: [index_put, _index_put_impl]}

  # Softmax takes the maximum, subtracts it, exponentiates, sums and divides.
  - {flops: 5 * numel(0), bytes: *unary, of: [_softmax, _log_softmax, _safe_softmax]}
  - {flops: 4 * numel(0), bytes: *binary, of: [_softmax_backward_data, _log_softmax_backward_data]}

  # A normalisation takes the mean, subtracts it, squares, sums and scales. Its weight and its bias add 1 each.
  - {flops: numel(0) * (5 + has(2) + has(3)), bytes: *unary, of: [native_layer_norm]}
  - {flops: numel(0) * (5 + has(1) + has(2)), bytes: *unary, of: [native_group_norm]}
  - {flops: numel(0) * (3 + has(2)), bytes: *unary, of: [_fused_rms_norm]}
  # With running statistics it only subtracts and scales.
  - flops: numel(0) * (if(value(5), 5, 2) + has(1) + has(2))
    bytes: *unary
    of: [batch_norm, native_batch_norm, _native_batch_norm_legit, cudnn_batch_norm, miopen_batch_norm]
  - {flops: numel(0) * (2 + has(1) + has(2)), bytes: *unary, of: [_native_batch_norm_legit_no_training]}
  - flops: 10 * numel(0)
    bytes: inputs(2) + numel(0) * width(0)
    of: [native_batch_norm_backward, cudnn_batch_norm_backward, miopen_batch_norm_backward, native_layer_norm_backward]

  # These only make, move or select data.
  - {flops: "0", bytes: inputs(2), of: [copy]}
  - {flops: "0", bytes: bytes(0), of: [fill, zero]}
  - {flops: "0", bytes: inputs(2) + bytes(0), of: [masked_fill]}
  - {flops: "0", bytes: *ternary, of: [where]}
  - {flops: "0", bytes: "bytes(2) + 2 * numel(0) / dim(0, value(1)) * numel(2) * width(0)", of: [index_select]}
  - {flops: "0", bytes: bytes(2) + 2 * numel(2) * width(0), of: [gather]}
  - flops: "0"
    of: [empty, empty_like, empty_strided, new_empty, new_empty_strided, zeros, zeros_like, new_zeros, ones, ones_like,
         new_ones, full, full_like, new_full, scalar_tensor, arange, eye, clone, _to_copy, _unsafe_view,
         _local_scalar_dense, lift_fresh_copy, resize, set, cat, stack, repeat, flip, roll, tril, triu,
         constant_pad_nd, reflection_pad1d, reflection_pad2d, replication_pad1d, replication_pad2d, embedding, index,
         take, scatter, index_copy, masked_select, slice_scatter, select_scatter, diag_embed, pixel_shuffle, pixel_unshuffle,
         bernoulli, im2col, upsample_nearest2d, unsafe_split, unsafe_split_with_sizes]
