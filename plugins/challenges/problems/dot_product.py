"""Dot product."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(n: int) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.rand(n, device=DEVICE), torch.rand(n, device=DEVICE) * 2 - 0.5


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    a, b = data
    return (a * b).sum().reshape(1)
