"""Layer normalisation."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(rows: int, cols: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, float]:
    x = torch.randn(rows, cols, device=DEVICE) + 10 * torch.randn(rows, 1, device=DEVICE)
    return x, torch.randn(cols, device=DEVICE), torch.randn(cols, device=DEVICE), 1e-5


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor, torch.Tensor, float]) -> torch.Tensor:
    x, weight, bias, eps = data
    return torch.nn.functional.layer_norm(x, weight.shape, weight, bias, eps)
