"""picofloat's block formats, through the program in `driver/`."""

import subprocess
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from golden import Floats

Bytes = NDArray[np.uint8]

MX_FLOATS = ["mxfp8_e4m3", "mxfp8_e5m2", "mxfp6_e2m3", "mxfp6_e3m2", "mxfp4"]
RULES = ["floor", "ceil", "even", "rceil"]


@dataclass(frozen=True)
class Blocks:
    """A quantised matrix. The bytes are flat."""

    scales: Bytes
    elements: Bytes
    values: Floats
    tensor_scale: Floats


@dataclass(frozen=True)
class Format:
    """A preset, with a rule or a tensor scale if it takes one."""

    driver: str
    preset: str
    rule: str = "-"
    tensor_scale: float | None = None

    def edges(self, blocks: int, size: int) -> Floats:
        return self._ask("edges", (blocks, size), b"")[0].view(np.float32).reshape(blocks, size)

    def quantize(self, matrix: Floats) -> Blocks:
        return self._blocks("quantize", matrix.shape, matrix.tobytes())

    def from_ggml(self, shape: tuple[int, ...], theirs: Bytes) -> Blocks:
        return self._blocks("from-ggml", shape, theirs.tobytes())

    def to_ggml(self, matrix: Floats) -> Bytes:
        return self._ask("to-ggml", matrix.shape, matrix.tobytes())[0]

    def swizzle(self, matrix: Floats) -> Bytes:
        return self._ask("swizzle", matrix.shape, matrix.tobytes())[0]

    def _blocks(self, task: str, shape: tuple[int, ...], data: bytes) -> Blocks:
        scales, elements, values, tensor_scale = self._ask(task, shape, data)
        matrix = values.view(np.float32).reshape(shape)
        return Blocks(scales, elements, matrix, tensor_scale.view(np.float32))

    def _ask(self, task: str, shape: tuple[int, ...], data: bytes) -> list[Bytes]:
        scale = "-" if self.tensor_scale is None else repr(self.tensor_scale)
        command = [self.driver, task, self.preset, self.rule, *map(str, shape), scale]
        rest, parts = memoryview(subprocess.check_output(command, input=data)), []
        while rest:
            end = 8 + int.from_bytes(rest[:8], "little")
            parts.append(np.frombuffer(rest[8:end], np.uint8).copy())
            rest = rest[end:]
        return parts
