import torch


def custom_kernel(data):
    a, b = data
    acc = torch.zeros(a.shape[0], b.shape[1])
    for k in range(0, a.shape[1], 16):
        acc += a[:, k : k + 16].float() @ b[k : k + 16].float()
    return acc.half()
