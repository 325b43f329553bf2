"""The problem, in KernelBench's format. `--set batch_size=8` replaces a global."""

import torch
from torch import nn

batch_size = 64
in_features = 256
out_features = 512


class Model(nn.Module):
    """A linear layer, then x * sigmoid(x)."""

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__()
        self.linear = nn.Linear(in_features, out_features)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y: torch.Tensor = self.linear(x)
        return y * torch.sigmoid(y)


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(batch_size, in_features)]


def get_init_inputs() -> list[int]:
    return [in_features, out_features]
