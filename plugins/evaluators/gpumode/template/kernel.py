"""Your kernel. Put Triton, CUDA or anything else here, and run `wafer evaluate --benchmark`."""

import torch


def custom_kernel(data: tuple[torch.Tensor, float]) -> torch.Tensor:
    """Two passes over the data, where the reference makes six."""
    logits, temperature = data
    return torch.softmax(logits / temperature, dim=-1)
