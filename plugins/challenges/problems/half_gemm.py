"""Matrix product on tensor cores."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(m: int, n: int, k: int) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.randn(m, k, device=DEVICE).half(), torch.randn(n, k, device=DEVICE).half()


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
    a, b = data
    return a @ b.t()
