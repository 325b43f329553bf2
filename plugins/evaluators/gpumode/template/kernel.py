"""Your kernel. Replace the body with Triton, CUDA or anything else, and run `wafer evaluate --benchmark`."""

import torch


def custom_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    """RMS normalisation with one large temporary, where the reference has three."""
    x, weight = data
    norm = torch.linalg.vector_norm(x, dim=-1, keepdim=True)
    scale = norm.square_().div_(x.shape[-1]).add_(1e-6).rsqrt_()
    return (x * scale).mul_(weight)
