"""Sparse matrix times vector."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(
    rows: int, cols: int, nonzeros: int
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
    owners = (torch.rand(nonzeros, device=DEVICE) ** 2 * rows).long().clamp(max=rows - 1)
    starts = torch.nn.functional.pad(torch.bincount(owners, minlength=rows).cumsum(0), (1, 0)).int()
    columns = torch.randint(0, cols, (nonzeros,), dtype=torch.int32, device=DEVICE)
    return starts, columns, torch.randn(nonzeros, device=DEVICE), torch.randn(cols, device=DEVICE)


def ref_kernel(data: tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]) -> torch.Tensor:
    starts, columns, values, x = data
    owners = torch.repeat_interleave(starts.diff(), output_size=len(values))
    return values.new_zeros(len(starts) - 1).index_add_(0, owners, values * x[columns])
