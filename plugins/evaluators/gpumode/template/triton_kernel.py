"""Your kernel, in Triton. Without a GPU, `wafer evaluate` checks it in Triton's interpreter."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax_rows(logits: tl.tensor, output: tl.tensor, cols: int, temperature: float, BLOCK: tl.constexpr) -> None:
    """One program takes one row, which it reads once and writes once."""
    columns = tl.arange(0, BLOCK)
    offsets = tl.program_id(0) * cols + columns
    scaled = tl.load(logits + offsets, mask=columns < cols, other=-float("inf")) / temperature
    weights = tl.exp(scaled - tl.max(scaled, axis=0))
    tl.store(output + offsets, weights / tl.sum(weights, axis=0), mask=columns < cols)


def custom_kernel(data: tuple[torch.Tensor, float]) -> torch.Tensor:
    logits, temperature = data
    rows, cols = logits.shape
    output = torch.empty_like(logits)
    softmax_rows[(rows,)](logits, output, cols, temperature, BLOCK=triton.next_power_of_2(cols))
    return output
