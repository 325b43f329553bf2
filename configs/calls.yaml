# How `wafer trace extract` writes an operator of a trace as Python. Add your own to calls.yaml in the config folder.
#
# {0} is the operator's first argument, and {2?} is None where the trace has nothing. {name} is its name as it is
# written here. As in flops.yaml, a name with no namespace is in aten::, and serves the one that ends in _ too.
# `positive` lists the tensors that must be above 0, and `indices` gives the end of each tensor of indices.
# A call is only for operators with that many `arguments`, and with those of `unset` None. The last that fits is used.
version: 1
calls:
  - call: torch.{name}({0}, {1})
    of: [mm, bmm, mv, dot, mul, maximum, minimum, clamp_min, clamp_max, eq, ne, lt, le, gt, ge, atan2, bitwise_and,
         bitwise_or, bitwise_xor, logical_and, logical_or, cat]
  - {call: "torch.div({0}, {1})", positive: [1], note: A trace does not record `rounding_mode`., of: [div]}
  - {call: "torch.{name}({0}, {1})", arguments: 2, positive: [1], of: [div, remainder]}
  - {call: "torch.pow({0}, {1})", positive: [0], of: [pow]}
  - {call: "torch.{name}({0}, {1}, alpha={2})", of: [add, sub]}
  - {call: "torch.{name}({0}, {1}, {2}, beta={3}, alpha={4})", of: [addmm, baddbmm]}
  - {call: "torch.addcmul({0}, {1}, {2}, value={3})", of: [addcmul]}
  - {call: "torch.addcdiv({0}, {1}, {2}, value={3})", positive: [2], of: [addcdiv]}
  - {call: "torch.{name}({0}, {1}, {2})", of: [where, lerp, masked_fill, threshold]}
  - {call: "torch.clamp({0}, {1?}, {2?})", of: [clamp]}
  - {call: "torch.{name}({0})", of: [neg, abs, exp, sin, cos, tanh, erf, sigmoid, relu, isnan, bitwise_not, logical_not]}
  - {call: "torch.{name}({0})", positive: [0], of: [sqrt, rsqrt, log, log2, log1p, reciprocal]}
  - {call: "F.{name}({0})", of: [silu, mish, hardswish]}
  - {call: "F.leaky_relu({0}, {1})", of: [leaky_relu]}
  - {call: "F.gelu({0})", note: &approximate A trace does not record `approximate`., of: [gelu]}
  - {call: "torch.ops.aten.gelu_backward({0}, {1})", note: *approximate, of: [gelu_backward]}
  - {call: "torch.ops.aten.{name}({0}, {1})", of: [silu_backward, sigmoid_backward, tanh_backward]}
  - {call: "torch.ops.aten.threshold_backward({0}, {1}, {2})", of: [threshold_backward]}
  - {call: "{0}.copy_({1})", of: [copy]}

  - {call: "torch.{name}({0}, {1?}, keepdim={2})", unset: [3], of: [sum, mean, amax, amin, argmax, argmin]}
  - {call: "torch.{name}({0})", arguments: 2, unset: [1], of: [sum, mean]}
  - {call: "torch.{name}({0})", arguments: 1, of: [all, any, max, min]}
  - {call: "torch.cumsum({0}, {1})", unset: [2], of: [cumsum]}
  - {call: "torch.softmax({0}, {1})", of: [_softmax]}
  - {call: "torch.log_softmax({0}, {1})", of: [_log_softmax]}
  - {call: "torch.ops.aten.{name}({0}, {1}, {2}, {0}.dtype)", of: [_softmax_backward_data, _log_softmax_backward_data]}
  - {call: "F.layer_norm({0}, {1}, {2?}, {3?}, {4})", of: [native_layer_norm]}
  - {call: "F.group_norm({0}, {6}, {1?}, {2?}, {7})", of: [native_group_norm]}
  - {call: "F.rms_norm({0}, {1}, {2?}, {3?})", of: [_fused_rms_norm]}
  - {call: "F.batch_norm({0}, {3?}, {4?}, {1?}, {2?}, {5}, {6}, {7})", positive: [4], of: [batch_norm]}

  - {call: "torch.convolution({0}, {1}, {2?}, {3}, {4}, {5}, {6}, {7}, {8})", of: [convolution]}
  - call: "[g for g, is_wanted in zip(torch.ops.aten.convolution_backward({0}, {1}, {2}, {3?}, {4}, {5}, {6}, {7}, {8}, {9}, {10}), {10}) if is_wanted]"
    of: [convolution_backward]
  - {call: "F.max_pool2d({0}, {1}, {2}, {3}, {4}, {5})", of: [max_pool2d_with_indices]}
  - call: "F.scaled_dot_product_attention({0}, {1}, {2}, {3?}, is_causal={5}, scale={6?})"
    note: &dropout It has no dropout.
    of: [scaled_dot_product_attention]
  - call: "F.scaled_dot_product_attention({0}, {1}, {2}, {3?}, is_causal={5}, scale={6?}, enable_gqa={7})"
    arguments: 8
    note: *dropout
    of: [scaled_dot_product_attention]
  - {call: "torch.{name}({0}, {1}, {2})", indices: {2: "{0}.shape[{1}]"}, of: [index_select, gather]}
