"""The golden table as the CLI prints it, and its comparison with another implementation."""

import json
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

COMPATIBILITY = Path(__file__).parents[2] / "docs/compatibility.md"

SIGN = 0x8000_0000
# Zero, the ends of the subnormals, the largest f32, infinity, a signalling and a quiet NaN.
LANDMARKS = np.array(
    [0, 1, 0x007F_FFFF, 0x0080_0000, 0x7F7F_FFFF, 0x7F80_0000, 0x7F80_0001, 0x7FC0_0000], np.uint32
)
NOISE = np.random.default_rng(0xF32).integers(1 << 32, size=4096, dtype=np.uint32)


@dataclass(frozen=True)
class Table:
    """Both directions of one spec."""

    spec: str
    values: Bits
    firsts: Bits
    codes: Bits

    @staticmethod
    def load(cli: str, spec: str) -> "Table":
        printed = json.loads(subprocess.check_output([cli, "table", spec, "--json"]))
        firsts, codes = np.array(printed["encode"], np.uint32).T
        return Table(printed["spec"], np.array(printed["decode"], np.uint32), firsts, codes)

    def encode(self, bits: Bits) -> Bits:
        return self.codes[np.searchsorted(self.firsts, bits, side="right") - 1]

    def decode(self, codes: Bits) -> Floats:
        return self.values[codes].view(np.float32)

    def probes(self) -> Bits:
        """Each row's first and last pattern, f32's landmarks, and seeded noise."""
        lasts = self.firsts - np.uint32(1)  # Row 0 wraps to the end of the last row.
        return np.concatenate([self.firsts, lasts, LANDMARKS, LANDMARKS | SIGN, NOISE])

    def with_a_wrong_tie(self) -> "Table":
        """A planted fault: one row starts one pattern late."""
        firsts = self.firsts.copy()
        firsts[len(firsts) // 4] += 1
        return replace(self, firsts=firsts)


@dataclass(frozen=True)
class Encoded:
    """Some inputs, with the table's code and the oracle's for each."""

    table: Table
    inputs: Floats
    ours: Bits
    theirs: Bits

    def both_nan(self) -> Mask:
        return np.isnan(self.table.decode(self.ours)) & np.isnan(self.table.decode(self.theirs))


@dataclass(frozen=True)
class Difference:
    """A deliberate difference. `covers` pins the oracle's answer as well as the inputs."""

    name: str
    covers: Callable[[Encoded], Mask]


@dataclass(frozen=True)
class Case:
    """One of our specs, and how an oracle converts to the same format under the same policy."""

    spec: str
    encode: Callable[[Floats], Bits]
    decode: Callable[[Bits], Floats]
    differences: Sequence[Difference] = ()
    # The inputs for which the oracle has an answer.
    accepts: Callable[[Floats], Mask] = lambda inputs: np.full(inputs.shape, True)


class MismatchError(Exception):
    """The table and the oracle differ in a way that nobody chose."""


def compare(table: Table, case: Case) -> Counter[str]:
    """Holds `table` to the oracle. Counts the inputs and codes tried, and each difference."""
    codes = np.arange(len(table.values), dtype=np.uint32)
    ours, theirs = table.decode(codes), case.decode(codes)
    # The oracles promise nothing of a decoded NaN's sign and payload.
    agree = (ours.view(np.uint32) == theirs.view(np.uint32)) | np.isnan(ours) & np.isnan(theirs)
    _refuse(~agree, f"{table.spec} decodes", codes, ours.view(np.uint32), theirs.view(np.uint32))

    bits = table.probes()
    bits = bits[case.accepts(bits.view(np.float32))]
    inputs = bits.view(np.float32)
    encoded = Encoded(table, inputs, table.encode(bits), case.encode(inputs))
    counts = Counter(inputs=len(bits), codes=len(codes))
    counts.update({name: int(at.sum()) for name, at in explain(encoded, case.differences).items()})
    return counts


def explain(e: Encoded, differences: Sequence[Difference]) -> dict[str, Mask]:
    """Where each difference shows. Codes that differ anywhere else are an error."""
    unexplained = e.ours != e.theirs
    covered = {}
    for difference in differences:
        covered[difference.name] = unexplained & difference.covers(e)
        unexplained &= ~covered[difference.name]
    _refuse(unexplained, f"{e.table.spec} encodes", e.inputs.view(np.uint32), e.ours, e.theirs)
    return covered


def _refuse(wrong: Mask, what: str, inputs: Bits, ours: Bits, theirs: Bits) -> None:
    if wrong.any():
        at = wrong.argmax()
        raise MismatchError(
            f"{what} {inputs[at]:#x} to {ours[at]:#x}, but the oracle gives {theirs[at]:#x}"
            f" ({wrong.sum()} differ)"
        )
