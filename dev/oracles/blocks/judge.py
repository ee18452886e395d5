"""Compares blocks, and keeps count of the differences that are on purpose."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golden import Floats, Mask, MismatchError

MANUAL = Path(__file__).parents[3] / "docs/blocks.md"


def differ(ours: NDArray[Any], theirs: NDArray[Any], blocks: int) -> Mask:
    """Which of the blocks hold an unequal byte or value. NaNs are equal, and so are zeros."""
    ours, theirs = ours.reshape(blocks, -1), theirs.reshape(blocks, -1)
    if ours.shape != theirs.shape:
        raise MismatchError(f"the sizes differ: {ours.shape} and {theirs.shape}")
    unequal: Mask = ((ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))).any(axis=1)
    return unequal


def amax(blocks: Floats) -> NDArray[np.float64]:
    largest: NDArray[np.float64] = np.abs(blocks).max(axis=1).astype(np.float64)
    return largest


class Judge:
    """Fails on any block that differs without a named excuse."""

    def __init__(self) -> None:
        self.counts: dict[str, Counter[str]] = {}
        self.offered: set[str] = set()

    def hold(
        self, data: str, what: str, wrong: Mask, excuses: dict[str, Mask] | None = None
    ) -> None:
        counts = self.counts.setdefault(data, Counter())
        counts["compared"] += len(wrong)
        for name, covers in (excuses or {}).items():
            self.offered.add(name)
            counts[name] += int((wrong & covers).sum())
            wrong = wrong & ~covers
        if wrong.any():
            raise MismatchError(f"{what}, {data}: {wrong.sum()} differ, first {wrong.argmax()}")

    def close(self, oracle: str) -> None:
        """Prints the counts. Each excuse must have been needed, and be in the manual."""
        for data, counts in self.counts.items():
            print(f"{oracle}, {data}:", ", ".join(f"{n:,} {name}" for name, n in (+counts).items()))
        for name in sorted(self.offered):
            if not any(counts[name] for counts in self.counts.values()):
                raise MismatchError(f"`{name}` no longer occurs")
            if f"`{name}`" not in MANUAL.read_text():
                raise MismatchError(f"`{name}` is not in {MANUAL}")


def must_catch(fault: str, comparison: Callable[[Judge], None]) -> None:
    try:
        comparison(Judge())
    except MismatchError:
        return
    raise MismatchError(f"a planted fault went unnoticed: {fault}")
