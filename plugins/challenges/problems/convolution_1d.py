"""Convolution in one dimension."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(n: int, taps: int) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.randn(n, device=DEVICE), torch.randn(taps, device=DEVICE)


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    signal, weights = data
    return torch.nn.functional.conv1d(signal[None, None], weights[None, None]).flatten()
