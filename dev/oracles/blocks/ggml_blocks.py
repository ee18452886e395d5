"""Against ggml's own library: each reads what the other wrote, and the MXFP4 quantisers agree."""

import ctypes
from dataclasses import dataclass

import numpy as np

from blocks.judge import Judge, amax, differ, must_catch
from blocks.ours import Bytes, Format
from golden import Floats

EDGE_BLOCKS = 100_000
# The values and the bytes in one of ggml's blocks.
SIZES = {"mxfp4": (32, 17), "nvfp4": (64, 36)}
TIES = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5]


@dataclass(frozen=True)
class Ggml:
    library: ctypes.CDLL
    preset: str

    def quantize(self, blocks: Floats) -> Bytes:
        out = np.zeros((len(blocks), SIZES[self.preset][1]), np.uint8)
        function = self.library[f"quantize_row_{self.preset}_ref"]
        function(blocks.ctypes, out.ctypes, ctypes.c_int64(blocks.size))
        return out

    def dequantize(self, data: Bytes) -> Floats:
        values, size = SIZES[self.preset]
        out = np.zeros((data.size // size, values), np.float32)
        function = self.library[f"dequantize_row_{self.preset}"]
        function(data.ctypes, out.ctypes, ctypes.c_int64(out.size))
        return out


def compare_reading(judge: Judge, data: str, ours: Format, ggml: Ggml, blocks: Floats) -> None:
    theirs = ggml.quantize(blocks)
    read = ours.from_ggml(blocks.shape, theirs).values
    judge.hold(data, f"reading {ours.preset}", differ(read, ggml.dequantize(theirs), len(blocks)))


def compare_writing(judge: Judge, data: str, ours: Format, ggml: Ggml, blocks: Floats) -> None:
    blocks = blocks[~np.isnan(blocks).any(axis=1)]
    read = ggml.dequantize(ours.to_ggml(blocks))
    wrong = differ(ours.quantize(blocks).values, read, len(blocks))
    judge.hold(data, f"writing {ours.preset}", wrong)


def compare_mxfp4(judge: Judge, data: str, format_: Format, ggml: Ggml, blocks: Floats) -> None:
    ours, written = format_.quantize(blocks), ggml.quantize(blocks)
    scales, values, largest = written[:, 0], ggml.dequantize(written), amax(blocks)
    same_scale = ours.scales == scales
    scaled = np.ldexp(np.abs(blocks).astype(np.float64), 127 - scales[:, None].astype(int))
    tie_down = np.isin(scaled, TIES) & (np.abs(values) < np.abs(blocks))
    excuses = {
        "ggml-ties": same_scale & ((ours.values == values) | tie_down).all(axis=1),
        "ggml-scale-wrap": (largest < 2.0**-125) & (ours.scales == 0) & (values == 0).all(axis=1),
        "ggml-log2": (scales == ours.scales + 1) & (np.frexp(largest)[0] > 1 - 2**-17),
        "ggml-not-finite": ~np.isfinite(largest),
    }
    wrong = ~same_scale | differ(ours.values, values, len(blocks))
    judge.hold(data, "quantising mxfp4", wrong, excuses)


def check(judge: Judge, driver: str, weights: list[Floats], library: str) -> None:
    for ours in [Format(driver, "mxfp4"), Format(driver, "nvfp4", tensor_scale=1.0)]:
        ggml, size = Ggml(ctypes.CDLL(library), ours.preset), SIZES[ours.preset][0]
        edges = ours.edges(EDGE_BLOCKS, size)
        samples = {"edge blocks": edges}
        if weights:
            samples["weights"] = np.concatenate([matrix.reshape(-1, size) for matrix in weights])
        for data, blocks in samples.items():
            compare_reading(judge, data, ours, ggml, blocks)
            compare_writing(judge, data, ours, ggml, blocks)
            if ours.preset == "mxfp4":
                compare_mxfp4(judge, data, ours, ggml, blocks)
    plant_faults(driver, ctypes.CDLL(library))


def plant_faults(driver: str, library: ctypes.CDLL) -> None:
    wrong_rule, mxfp4 = Format(driver, "mxfp4", "even"), Ggml(library, "mxfp4")
    edges = wrong_rule.edges(1000, 32)
    must_catch("another rule", lambda judge: compare_mxfp4(judge, "", wrong_rule, mxfp4, edges))
    scaled, nvfp4 = Format(driver, "nvfp4", tensor_scale=2.0), Ggml(library, "nvfp4")
    rows = edges.reshape(-1, 64)
    must_catch("a lost tensor scale", lambda judge: compare_writing(judge, "", scaled, nvfp4, rows))
