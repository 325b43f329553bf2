"""Colour to grey."""

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def generate_input(height: int, width: int) -> torch.Tensor:
    return torch.randint(0, 256, (height, width, 3), dtype=torch.uint8, device=DEVICE)


def ref_kernel(image: torch.Tensor) -> torch.Tensor:
    red, green, blue = image.int().unbind(-1)
    return ((77 * red + 150 * green + 29 * blue + 128) >> 8).to(torch.uint8)
