"""The problem: how to draw an input, and what the right output is."""

import torch


def generate_input(rows: int, cols: int, seed: int) -> tuple[torch.Tensor, float]:
    """Gets one case of test_cases.json, and a new seed for each round. Wafer moves the tensors to the GPU."""
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(rows, cols, generator=generator), 0.8


def ref_kernel(data: tuple[torch.Tensor, float]) -> torch.Tensor:
    """The softmax of each row, at a temperature."""
    logits, temperature = data
    scaled = logits / temperature
    weights = (scaled - scaled.max(dim=-1, keepdim=True).values).exp()
    return weights / weights.sum(dim=-1, keepdim=True)
