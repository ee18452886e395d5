"""Runs the CLI in a scratch folder, and compares values bit for bit."""

import json
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

E2M1 = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6], np.float32)
# A block's rows and columns.
BLOCKS = {
    **dict.fromkeys(["mxfp4", "mxfp8", "mxfp8_e5m2", "mxint8"], (1, 32)),
    "nvfp4": (1, 16),
    "fp8_row": (1, sys.maxsize),
    "fp8_tile": (128, 128),
    "fp8_tensor": (sys.maxsize, sys.maxsize),
}


@dataclass
class Cli:
    program: Path
    folder: Path

    def run(self, *arguments: str | Path) -> Any:
        """The command's report."""
        command = [self.program, *arguments, "--json"]
        return json.loads(subprocess.check_output(command, cwd=self.folder))

    def encode(self, format: str, source: Path, *options: str) -> Path:
        self.run("encode", format, source, "-o", "encoded.safetensors", *options)
        return self.folder / "encoded.safetensors"

    def decode(self, source: Path, *options: str, name: str = "decoded.safetensors") -> Path:
        self.run("decode", source, "-o", name, *options)
        return self.folder / name


def nibbles(packed: Array) -> Array:
    """The values of E2M1 codes, two to a byte with the first in the low bits."""
    pairs = np.stack([packed & 15, packed >> 4], axis=-1)
    values: Array = E2M1[pairs.reshape(*packed.shape[:-1], -1)]
    return values


def scaled(elements: Array, scales: Array, block: tuple[int, int]) -> Array:
    """Each element times the scale of its block."""
    matrix = elements.reshape(-1, elements.shape[-1])
    down, across = (np.arange(n) // side for n, side in zip(matrix.shape, block, strict=True))
    grid = scales.reshape(down[-1] + 1, across[-1] + 1)
    values: Array = (matrix * grid[np.ix_(down, across)]).reshape(elements.shape)
    return values


def is_same(actual: Array, expected: Array) -> bool:
    alike = (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    return alike and actual.tobytes() == expected.tobytes()


def require_same(what: str, actual: Array, expected: Array) -> None:
    if not is_same(actual, expected):
        sys.exit(f"{what}: got {actual!r}, but expected {expected!r}")


def plant_fault(file: Path) -> Path:
    """Flips a bit of the file's last byte."""
    data = bytearray(file.read_bytes())
    data[-1] ^= 1
    file.write_bytes(data)
    return file


def run_checks(*checks: Callable[[Cli], None]) -> None:
    for check in checks:
        with TemporaryDirectory() as folder:
            check(Cli(Path(sys.argv[1]).absolute(), Path(folder)))
        print(f"ok: {check.__doc__}")
