"""The k largest of each row."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(rows: int, cols: int, k: int) -> tuple[torch.Tensor, int]:
    ranks = torch.rand(rows, cols, device=DEVICE).argsort(dim=-1)
    return (ranks + torch.rand(rows, cols, device=DEVICE) / 2) / cols - 0.75, k


def ref_kernel(data: tuple[torch.Tensor, int]) -> tuple[torch.Tensor, torch.Tensor]:
    scores, k = data
    values, columns = scores.topk(k, dim=-1)
    return values, columns.int()
