"""By value against gfloat, which has the six MX formats under the floor rule."""

import numpy as np
from gfloat import compute_scale_amax, formats, quantize_block

from blocks.judge import Judge, differ, must_catch
from blocks.ours import MX_FLOATS, Format
from golden import Floats

EDGE_BLOCKS = 1500
# gfloat rounds one value at a time, in Python.
WEIGHTS_STRIDE = 128


def compare(judge: Judge, data: str, ours: Format, blocks: Floats) -> None:
    name = "mxfp4_e2m1" if ours.preset == "mxfp4" else ours.preset
    info = getattr(formats, f"format_info_{name}")
    exact = [quantize_block(info, b.astype(np.float64), compute_scale_amax) for b in blocks]
    theirs = np.array(exact).astype(np.float32)
    judge.hold(data, ours.preset, differ(ours.quantize(blocks).values, theirs, len(blocks)))


def check(judge: Judge, driver: str, weights: list[Floats], _library: str) -> None:
    edges = Format(driver, "mxfp4").edges(EDGE_BLOCKS, 32)
    # gfloat has no answer for a block that holds NaN, and picofloat follows torchao on infinity.
    samples = {"edge blocks": edges[np.isfinite(edges).all(axis=1)]}
    if weights:
        blocks = np.concatenate([matrix.reshape(-1, 32) for matrix in weights])
        samples["weights"] = blocks[::WEIGHTS_STRIDE]
    for data, blocks in samples.items():
        for preset in [*MX_FLOATS, "mxint8"]:
            compare(judge, data, Format(driver, preset), blocks)
    wrong_rule, few = Format(driver, "mxfp4", "even"), samples["edge blocks"][:100]
    must_catch("another rule", lambda judge: compare(judge, "", wrong_rule, few))
