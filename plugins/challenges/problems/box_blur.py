"""Box blur."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(height: int, width: int) -> torch.Tensor:
    return torch.randn(height, width, device=DEVICE)


def ref_kernel(image: torch.Tensor) -> torch.Tensor:
    padded = torch.nn.functional.pad(image[None, None], (2, 2, 2, 2), mode="replicate")
    return torch.nn.functional.avg_pool2d(padded, 5, stride=1)[0, 0]
