"""Vector addition."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(n: int) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.randn(n, device=DEVICE), torch.randn(n, device=DEVICE)


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    a, b = data
    return a + b
