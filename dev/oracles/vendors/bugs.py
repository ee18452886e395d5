"""The vendors' bugs, which `like:` does not reproduce. Each pins the inputs and the wrong code."""

import numpy as np

from golden import SIGN, Difference, Encoded, Mask


def _rounds_up_early(e: Encoded) -> Mask:
    below_midpoint = (np.abs(e.inputs) > 2.0**-127) & (np.abs(e.inputs) < 1.5 * 2.0**-127)
    covered: Mask = below_midpoint & (e.theirs == 1)
    return covered


def _stays_signalling(e: Encoded) -> Mask:
    """The quiet bit is clear, and a payload that would then read as infinity is 1."""
    unquieted = e.ours & ~np.uint32(0x200)
    signals = np.isnan(e.inputs) & (e.inputs.view(np.uint32) & 0x0040_0000 == 0)
    covered: Mask = signals & (e.theirs == unquieted + (unquieted & 0x3FF == 0))
    return covered


def _loses_sign_of_zero(e: Encoded) -> Mask:
    covered: Mask = (e.inputs.view(np.uint32) == SIGN) & (e.theirs == 0)
    return covered


NEGATIVE_ZERO = Difference("onednn-negative-zero", _loses_sign_of_zero)

BUGS = {
    ("pytorch", "UE8M0"): [Difference("pytorch-e8m0-midpoint", _rounds_up_early)],
    ("onnx", "F16"): [Difference("onnx-signalling-nan", _stays_signalling)],
    ("onednn", "E4M3"): [NEGATIVE_ZERO],
    ("onednn", "E5M2"): [NEGATIVE_ZERO],
}
