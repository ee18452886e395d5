"""Times `picofloat encode` beside `cp` and PyTorch, and measures its memory on large inputs.

It imports only the standard library, because a child's peak memory starts at its parent's.
"""

import argparse
import json
import os
import shutil
import statistics
import struct
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

ROUNDS = 15
# How many times as long as a copy each format may take; `None` is only reported.
FILE_TARGETS = {"mxfp4": 1.5, "e4m3": 1.5, "mxfp8": None, "nvfp4": None}
FOLDER_TARGETS = {"mxfp4": 2.0, "nvfp4": 2.0, "fp8_row": 2.0}
MAX_MEGABYTES = 100
LARGE_SHAPE = [32768, 32768]
# Of a mixture of experts, whose memory goes on its many tensors.
SHARDS, SHARD_TENSORS, EXPERT_SHAPE = 48, 384, [128, 512]


def run(command: list[str | Path], show: bool = False) -> tuple[float, float]:
    """The seconds and the peak megabytes of a command whose last argument is its output."""
    output = Path(command[-1])
    if output.is_dir():
        shutil.rmtree(output)
    output.unlink(missing_ok=True)
    sys.stdout.flush()
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=None if show else subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {command}")
    return seconds, usage.ru_maxrss * 1024 / 1e6


def speed(cli: Path, source: Path, out: Path, targets: Mapping[str, float | None]) -> bool:
    # The hub's cache holds links, which `-L` follows.
    commands: dict[str, list[str | Path]] = {"cp": ["cp", "-rL", "--reflink=never", source, out]}
    for name in targets:
        commands[name] = [cli, "encode", name, source, "-o", out]
    # The first round fills the page cache.
    rounds = [{name: run(line) for name, line in commands.items()} for _ in range(ROUNDS + 1)]
    medians = {name: statistics.median(r[name][0] for r in rounds[1:]) for name in commands}
    peaks = {name: max(r[name][1] for r in rounds) for name in commands}
    print(f"\n{'a folder' if source.is_dir() else 'a file'}, median of {ROUNDS} interleaved runs")
    for name, seconds in medians.items():
        ratio, target = seconds / medians["cp"], targets.get(name)
        line = f"{name:<8} {seconds * 1e3:6.0f} ms  {peaks[name]:3.0f} MB  {ratio:.2f} times cp"
        print(line + (f", of {target} allowed" if target else ""))
    is_fast = all(medians[name] <= most * medians["cp"] for name, most in targets.items() if most)
    return is_fast and max(peaks.values()) < MAX_MEGABYTES


def pytorch(model: Path, out: Path) -> None:
    print("\nthe folder, by compressed-tensors on PyTorch, once, after its imports")
    for name in FOLDER_TARGETS:
        _, megabytes = run([sys.executable, "-m", "files.compress", name, model, out], show=True)
        print(f"  {megabytes:.0f} MB")


def write_tensors(path: Path, names: list[str], shape: list[int], model: Path) -> None:
    """bf16 tensors, which repeat the model's last 128 KiB."""
    size = 2 * shape[0] * shape[1]
    tensors = {
        name: {"dtype": "BF16", "shape": shape, "data_offsets": [n * size, (n + 1) * size]}
        for n, name in enumerate(names)
    }
    header = json.dumps(tensors).encode()
    with (model / "model.safetensors").open("rb") as source, path.open("wb") as file:
        source.seek(-(1 << 17), os.SEEK_END)
        weights = source.read()
        file.write(struct.pack("<Q", len(header)) + header)
        file.writelines(weights for _ in range(len(names) * size // len(weights)))


def write_experts(folder: Path, model: Path) -> None:
    folder.mkdir()
    places: dict[str, str] = {}
    for layer in range(SHARDS):
        experts, shard = f"model.layers.{layer}.mlp.experts", f"model-{layer}.safetensors"
        parts = ["gate_proj", "up_proj", "down_proj"]
        names = [f"{experts}.{n // 3}.{parts[n % 3]}.weight" for n in range(SHARD_TENSORS)]
        write_tensors(folder / shard, names, EXPERT_SHAPE, model)
        places |= dict.fromkeys(names, shard)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    (folder / "config.json").write_text("{}")


def memory(cli: Path, model: Path, out: Path) -> bool:
    large, experts, small = (out.with_name(n) for n in ["large.safetensors", "experts", "small"])
    write_tensors(large, ["weight"], LARGE_SHAPE, model)
    print(f"\n2 GiB in one tensor, and a folder of {SHARDS * SHARD_TENSORS:,} tensors")
    commands: dict[str, list[str | Path]] = {
        name: [cli, "encode", name, large, "-o", out]
        for name in ["e4m3", "fp8_tensor", "fp8_tile", "nvfp4", "mxfp4"]
    }
    commands["decode"] = [cli, "decode", out, "--dtype", "bf16", "-o", large]
    results = {name: run(command) for name, command in commands.items()}
    # Only now, since it makes this process larger.
    write_experts(experts, model)
    results["folder in nvfp4"] = run([cli, "encode", "nvfp4", experts, "-o", small])
    results["folder decoded"] = run([cli, "decode", small, "--dtype", "bf16", "-o", experts])
    for name, (seconds, megabytes) in results.items():
        print(f"{name:<16} {seconds:5.2f} s  at most {megabytes:.0f} MB")
    return all(megabytes < MAX_MEGABYTES for _, megabytes in results.values())


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ["cli", "model", "scratch"]:
        parser.add_argument(name, type=Path)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    cli, model = arguments.cli, arguments.model
    with TemporaryDirectory(dir=arguments.scratch) as folder:
        file, out = Path(folder, "out.safetensors"), Path(folder, "out")
        met = [speed(cli, model / "model.safetensors", file, FILE_TARGETS)]
        met.append(speed(cli, model, out, FOLDER_TARGETS))
        pytorch(model, out)
        met.append(memory(cli, model, file))
    print(f"\n{'met' if all(met) else 'MISSED'}: the times allowed, in under {MAX_MEGABYTES} MB")
    sys.exit(arguments.check and not all(met))


if __name__ == "__main__":
    main()
