"""Causal attention."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(heads: int, tokens: int, dim: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    q, k, v = (torch.randn(heads, tokens, dim, device=DEVICE) for _ in range(3))
    return q, k, v


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor, torch.Tensor]) -> torch.Tensor:
    q, k, v = data
    scores = q @ k.mT / q.shape[-1] ** 0.5
    future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).triu(1)
    return torch.softmax(scores.masked_fill(future, -torch.inf), dim=-1) @ v
