"""Prints, as one line of JSON, what this Python has for evaluating kernels."""

import importlib.metadata
import json
import platform
import warnings


def describe_torch() -> "dict[str, object]":
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        import torch

        caught.clear()
        count = torch.cuda.device_count() if torch.cuda.is_available() else 0
        gpus = [torch.cuda.get_device_name(index) for index in range(count)]
    build = "rocm" if torch.version.hip else "cuda" if torch.version.cuda else "cpu"
    complaint = str(caught[0].message) if caught else None
    return {"version": str(torch.__version__), "build": build, "gpus": gpus, "complaint": complaint}


def main() -> None:
    found: dict[str, object] = {"python": platform.python_version()}
    try:
        found["torch"] = describe_torch()
    except Exception as error:
        found["error"] = f"{type(error).__name__}: {error}"
    # ROCm's builds of PyTorch bring Triton under other names.
    for name in ("triton", "triton-rocm", "pytorch-triton-rocm", "pytorch-triton"):
        if distribution := next(iter(importlib.metadata.distributions(name=name)), None):
            found["triton"] = distribution.version
    print(json.dumps(found))


main()
