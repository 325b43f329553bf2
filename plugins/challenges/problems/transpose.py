"""Matrix transpose."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(rows: int, cols: int) -> torch.Tensor:
    return torch.randn(rows, cols, device=DEVICE)


def ref_kernel(matrix: torch.Tensor) -> torch.Tensor:
    return matrix.t().contiguous()
