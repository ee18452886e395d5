"""Times `picofloat encode` beside `cp`, and measures its memory on a file of 2 GB.

It imports only the standard library, because a child's peak memory starts at its parent's.
"""

import argparse
import json
import os
import statistics
import struct
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROUNDS = 15
MAX_RATIO = 1.5
MAX_MEGABYTES = 100
LARGE_SHAPE = [32768, 32768]


def run(command: list[str | Path]) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command whose last argument is a new file."""
    Path(command[-1]).unlink(missing_ok=True)
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {command}")
    return seconds, usage.ru_maxrss * 1024 / 1e6


def speed(cli: Path, model: Path, out: Path) -> bool:
    commands: dict[str, list[str | Path]] = {"cp": ["cp", "--reflink=never", model, out]}
    for name in ["mxfp4", "e4m3", "mxfp8", "nvfp4"]:
        commands[name] = [cli, "encode", name, model, "-o", out]
    # The first round fills the page cache.
    rounds = [{name: run(line)[0] for name, line in commands.items()} for _ in range(ROUNDS + 1)]
    medians = {name: statistics.median(r[name] for r in rounds[1:]) for name in commands}
    print(f"{model.stat().st_size:,} bytes, median of {ROUNDS} interleaved runs")
    for name, seconds in medians.items():
        print(f"{name:<8} {seconds * 1e3:6.0f} ms  {seconds / medians['cp']:.2f} times cp")
    return all(medians[name] <= MAX_RATIO * medians["cp"] for name in ["mxfp4", "e4m3"])


def write_large(path: Path, model: Path) -> None:
    """One bf16 tensor, which repeats the model's last mebibyte."""
    size = 2 * LARGE_SHAPE[0] * LARGE_SHAPE[1]
    tensor = {"dtype": "BF16", "shape": LARGE_SHAPE, "data_offsets": [0, size]}
    header = json.dumps({"weight": tensor}).encode()
    with model.open("rb") as source, path.open("wb") as file:
        source.seek(-(1 << 20), os.SEEK_END)
        weights = source.read()
        file.write(struct.pack("<Q", len(header)) + header)
        file.writelines(weights for _ in range(size // len(weights)))


def memory(cli: Path, model: Path, out: Path) -> bool:
    large = out.with_name("large.safetensors")
    write_large(large, model)
    print(f"\n{large.stat().st_size:,} bytes in one tensor")
    commands: dict[str, list[str | Path]] = {
        name: [cli, "encode", name, large, "-o", out]
        for name in ["e4m3", "fp8_tensor", "fp8_tile", "nvfp4", "mxfp4"]
    }
    commands["decode"] = [cli, "decode", out, "--dtype", "bf16", "-o", large]
    results = {name: run(command) for name, command in commands.items()}
    for name, (seconds, megabytes) in results.items():
        print(f"{name:<10} {seconds:5.2f} s  at most {megabytes:.0f} MB")
    return all(megabytes < MAX_MEGABYTES for _, megabytes in results.values())


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ["cli", "model", "scratch"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    with TemporaryDirectory(dir=arguments.scratch) as folder:
        out = Path(folder) / "out.safetensors"
        met = [measure(arguments.cli, arguments.model, out) for measure in (speed, memory)]
    targets = f"mxfp4 and e4m3 within {MAX_RATIO} times cp, and under {MAX_MEGABYTES} MB"
    print(f"\n{'met' if all(met) else 'MISSED'}: {targets}")
    sys.exit(arguments.check and not all(met))


if __name__ == "__main__":
    main()
