import torch


def generate_input(n, steps, seed):
    g = torch.Generator().manual_seed(seed)
    return torch.randn(n, n, generator=g), torch.randn(n, n, generator=g) / (2 * n**0.5), steps


def ref_kernel(data):
    x, w, steps = data
    h = x
    for _ in range(steps):
        h = torch.tanh(h @ w + x)
    return h
