"""Softmax."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(rows: int, cols: int) -> torch.Tensor:
    return 2 * torch.randn(rows, cols, device=DEVICE) + 200 * torch.randn(rows, 1, device=DEVICE)


def ref_kernel(logits: torch.Tensor) -> torch.Tensor:
    return torch.softmax(logits, dim=-1)
