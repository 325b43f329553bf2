"""Histogram."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(n: int, bins: int) -> tuple[torch.Tensor, int]:
    return (torch.rand(n, device=DEVICE) ** 3 * bins).int().clamp(max=bins - 1), bins


def ref_kernel(data: tuple[torch.Tensor, int]) -> torch.Tensor:
    values, bins = data
    return torch.bincount(values, minlength=bins).int()
