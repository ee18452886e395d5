"""Holds each `like:` policy, and the recipe for oneDNN, to the real system.

A system is a function of `vendors/encoders.py`, or a native library that xtask has built.
"""

import argparse
import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from golden import COMPATIBILITY, Bits, Difference, Encoded, MismatchError, Table, explain
from vendors import encoders
from vendors.bugs import BUGS
from vendors.encoders import Encoder

ALL = 1 << 32
# Small enough to stay in the cache, and large enough to hide the cost of a call.
CHUNK = 1 << 17
OPTIONS = {"F16": "e:5, m:10, ", "BF16": "e:8, m:7, "}
FORMATS = [*encoders.DTYPES, "UE4M3", "UF11", "UF10", "Tf32"]


@dataclass(frozen=True)
class Answers:
    """A system's codes for some patterns, and how many inputs each pattern stands for."""

    bits: Bits
    codes: Bits
    weights: NDArray[np.int64]


def encoders_of(vendor: str, library: str | None) -> dict[str, Encoder]:
    return encoders.native(library, FORMATS) if library else getattr(encoders, vendor)()


def spec_of(vendor: str, name: str) -> str:
    return f"{name} < {OPTIONS.get(name, '')}like: {vendor} >"


def table_of(cli: str, vendor: str, name: str) -> Table:
    if vendor != "onednn":
        return Table.load(cli, spec_of(vendor, name))
    f16 = Table.load(cli, "F16 < e:5, m:10 >")
    fp8 = Table.load(cli, f"{name} < no_saturate >")
    codes = fp8.encode(f16.values[f16.codes])
    changes = np.append(True, codes[1:] != codes[:-1])
    return Table(f"{fp8.spec} from f16", fp8.values, f16.firsts[changes], codes[changes])


def nameable(cli: str, vendor: str) -> set[str]:
    """The formats for which `like:` takes this vendor."""
    runs = {
        n: subprocess.run([cli, "info", spec_of(vendor, n)], capture_output=True) for n in FORMATS
    }
    return {name for name, run in runs.items() if run.returncode == 0}


def at_boundaries(table: Table, encode: Encoder) -> Answers:
    """Tries the table's probes, and every f16 and bf16 value."""
    codes = np.arange(1 << 16, dtype=np.uint16)
    f16s = codes.view(np.float16).astype(np.float32).view(np.uint32)
    bf16s = codes.astype(np.uint32) << 16
    bits = np.unique(np.concatenate([table.probes(), f16s, bf16s], dtype=np.uint32))
    theirs = encode(bits.view(np.float32)).astype(np.uint32)
    return Answers(bits, theirs, np.ones(len(bits), np.int64))


def sweep(encode: Encoder) -> tuple[Bits, Bits]:
    """Encodes all 2^32 patterns in order. Returns the first pattern and the code of each run."""
    firsts, codes = [], []
    bits = np.arange(CHUNK, dtype=np.uint32)
    for _ in range(ALL // CHUNK):
        chunk = encode(bits.view(np.float32))
        starts = np.append(0, np.flatnonzero(chunk[1:] != chunk[:-1]) + 1)
        firsts.append(bits[starts])
        codes.append(chunk[starts])
        bits += CHUNK
    return np.concatenate(firsts), np.concatenate(codes, dtype=np.uint32)


def everywhere(table: Table, firsts: Bits, codes: Bits) -> Answers:
    """Cuts a sweep's runs at the table's rows too, so that both codes are constant in each piece.

    Both ends of a piece are kept, for a bug must cover both; the first stands for all of it.
    """
    starts = np.union1d(firsts, table.firsts)
    lengths = np.diff(starts.astype(np.int64), append=ALL)
    bits = np.concatenate([starts, starts - np.uint32(1)])
    theirs = replace(table, firsts=firsts, codes=codes).encode(bits)
    return Answers(bits, theirs, np.concatenate([lengths, np.zeros_like(lengths)]))


def judge(table: Table, answers: Answers, bugs: list[Difference]) -> dict[str, int]:
    """Counts the inputs on which each known bug shows. Any other difference is an error."""
    ours = table.encode(answers.bits)
    encoded = Encoded(table, answers.bits.view(np.float32), ours, answers.codes)
    return {bug: int(answers.weights[at].sum()) for bug, at in explain(encoded, bugs).items()}


def faults(vendor: str, name: str, table: Table, answers: Answers) -> list[str]:
    """Compares one format, prints the totals, and returns what is wrong."""
    bugs = BUGS.get((vendor, name), [])
    try:
        counts = judge(table, answers, bugs)
    except MismatchError as error:
        return [str(error)]
    tried = answers.weights.sum()
    differences = ", ".join(f"{count:,} {bug}" for bug, count in counts.items())
    print(f"{vendor} {name}: {tried:,} inputs, {differences or 'no difference'}", flush=True)

    found = []
    for bug, count in counts.items():
        row = f"| `{bug}` | {count:,} |" if tried == ALL else f"| `{bug}` |"
        if count == 0:
            found.append(f"the bug `{bug}` no longer occurs; remove it")
        elif row not in COMPATIBILITY.read_text():
            found.append(f"{COMPATIBILITY.name} lacks the row {row}")
    try:
        judge(table.with_a_wrong_tie(), answers, bugs)
    except MismatchError:
        return found
    return [*found, f"{table.spec} passed with a planted tie fault"]


def main() -> list[str]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli")
    parser.add_argument("vendor")
    parser.add_argument("--library")
    parser.add_argument("--boundaries", action="store_true")
    args = parser.parse_args()

    theirs = encoders_of(args.vendor, args.library)
    if args.vendor != "onednn" and (disputed := nameable(args.cli, args.vendor) ^ set(theirs)):
        return [f"`like: {args.vendor}` and the system disagree on having {sorted(disputed)}"]
    found = []
    for name, encode in theirs.items():
        table = table_of(args.cli, args.vendor, name)
        if args.boundaries:
            answers = at_boundaries(table, encode)
        else:
            answers = everywhere(table, *sweep(encode))
        found += faults(args.vendor, name, table, answers)
    return found


if __name__ == "__main__":
    np.seterr(invalid="ignore", over="ignore")  # NaNs and overflows are among the inputs.
    sys.exit("\n".join(main()) or 0)
