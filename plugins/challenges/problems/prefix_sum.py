"""Prefix sum."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(n: int) -> torch.Tensor:
    return torch.randint(-50, 51, (n,), dtype=torch.int32, device=DEVICE)


def ref_kernel(values: torch.Tensor) -> torch.Tensor:
    return torch.cumsum(values, 0, dtype=torch.int32)
