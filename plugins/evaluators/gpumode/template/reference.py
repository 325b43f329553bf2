"""The problem: how to draw an input, and what the right output is."""

import torch


def generate_input(rows: int, cols: int, seed: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Takes one case of test_cases.json and a new seed for each round. The tensors are moved to the GPU for you."""
    generator = torch.Generator().manual_seed(seed)
    x = torch.randn(rows, cols, generator=generator)
    weight = torch.randn(cols, generator=generator)
    return x, weight


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    """RMS normalisation of each row."""
    x, weight = data
    return x * torch.rsqrt(x.pow(2).mean(dim=-1, keepdim=True) + 1e-6) * weight
