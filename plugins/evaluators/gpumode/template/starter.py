"""Your kernel. README.md states the problem, and reference.py solves it in PyTorch."""

from typing import Any

from reference import ref_kernel


def custom_kernel(data: Any) -> Any:
    return ref_kernel(data)  # replace this
