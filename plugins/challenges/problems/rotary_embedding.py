"""Rotary position embedding."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(tokens: int, heads: int, dim: int) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.randn(tokens, heads, dim, device=DEVICE), 3 * torch.randn(tokens, dim // 2, device=DEVICE)


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    x, angles = data
    u, v = x.chunk(2, dim=-1)
    cos, sin = angles.cos()[:, None], angles.sin()[:, None]
    return torch.cat([u * cos - v * sin, u * sin + v * cos], dim=-1)
