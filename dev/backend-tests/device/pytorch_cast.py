"""PyTorch's FP8 casts beside its copy, measured as the self-tests measure ours."""

import sys
import time

import torch

COUNT = 1 << 26
REPEATS = 20


def bandwidth(source: torch.Tensor, target: torch.Tensor) -> float:
    """Gigabytes read and written a second, at best of three."""
    best = float("inf")
    for _ in range(3):
        wait(target)
        start = time.perf_counter()
        for _ in range(REPEATS):
            target.copy_(source)
        wait(target)
        best = min(best, time.perf_counter() - start)
    return float(source.nbytes + target.nbytes) * REPEATS / best / 1e9


def wait(tensor: torch.Tensor) -> None:
    if tensor.is_cuda:
        torch.cuda.synchronize()


def main(device: str = "cuda") -> None:
    values = torch.rand(COUNT, device=device) * 4 - 2
    decoded = torch.empty_like(values)
    copy = bandwidth(values, decoded)
    print(f"{'device copy':24} {copy:8.1f} GB/s read and written")
    for name, dtype in [("e4m3", torch.float8_e4m3fn), ("e5m2", torch.float8_e5m2)]:
        codes = torch.empty_like(values, dtype=dtype)
        for verb, source, target in [("encode", values, codes), ("decode", codes, decoded)]:
            speed = bandwidth(source, target)
            print(f"{name} {verb:19} {speed:8.1f} GB/s, {100 * speed / copy:3.0f}% of the copy")


if __name__ == "__main__":
    main(*sys.argv[1:])
