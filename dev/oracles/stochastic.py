"""Holds generated stochastic rounding to gfloat's StochasticFastest, with 32 random bits."""

import ctypes
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import gfloat
import numpy as np
from gfloat.types import FormatInfo, RoundMode

from gfloat_cases import ONE_NAN, accepted, chosen_formats
from golden import Bits, Encoded, MismatchError, Table, explain

WIDEST = 16


def faults(cli: str) -> Iterator[str]:
    """Compares each format, prints the totals, and yields what is wrong."""
    specs = pairs = 0
    for name, options, info in chosen_formats():
        for saturate in (True, False) if info.k <= WIDEST else ():
            overflow = "saturate" if saturate else "no_saturate"
            table = Table.load(cli, f"{name} < {options}{overflow} >")
            bits = table.probes()
            bits, randoms = _with_randoms(table, bits[accepted(info, saturate, bits.view("f4"))])
            ours = _generated(cli, table.spec, bits, randoms)
            theirs = _gfloat(info, saturate, bits, randoms)
            if mismatch := _mismatch(table, bits, ours, theirs):
                yield f"stochastic: {mismatch}"
            if specs == 0:
                faulty = _generated(cli, table.spec, bits, randoms & ~np.uint32(1))
                if not _mismatch(table, bits, faulty, theirs):
                    yield "stochastic: an encoder that loses the lowest random bit passed"
            specs, pairs = specs + 1, pairs + len(bits)
    print(f"gfloat, stochastic: {specs} specs; {pairs:,} pairs of input and random bits")


def _mismatch(table: Table, bits: Bits, ours: Bits, theirs: Bits) -> MismatchError | None:
    try:
        explain(Encoded(table, bits.view(np.float32), ours, theirs), [ONE_NAN])
    except MismatchError as error:
        return error
    return None


def _with_randoms(table: Table, bits: Bits) -> tuple[Bits, Bits]:
    """Pairs each input with no bit, every bit, noise, and the words on either side of its carry."""
    values = table.values.view(np.float32).astype(np.float64)
    grid = np.unique(np.abs(values[np.isfinite(values)]))
    magnitudes = np.abs(bits.view(np.float32)).astype(np.float64)
    below = np.clip(np.searchsorted(grid, magnitudes, side="right") - 1, 0, len(grid) - 2)
    fraction = np.nan_to_num((magnitudes - grid[below]) / np.diff(grid)[below] % 1)
    carries = -(fraction * 2**32).astype(np.uint32)
    noise = np.random.default_rng(0x5EED).integers(1 << 32, size=len(bits), dtype=np.uint32)
    none = np.zeros_like(bits)
    randoms = [none, ~none, noise, carries, carries - np.uint32(1)]
    return np.tile(bits, len(randoms)), np.concatenate(randoms)


def _gfloat(info: FormatInfo, saturate: bool, bits: Bits, randoms: Bits) -> Bits:
    # gfloat adds the fraction to the random bits in the input's type, and that takes 56 bits.
    inputs = bits.view(np.float32).astype(np.longdouble)
    mode = RoundMode.StochasticFastest
    rounded = gfloat.round_ndarray(info, inputs, mode, saturate, randoms.astype(np.int64), 32)
    return gfloat.encode_ndarray(info, rounded.astype(np.float64)).astype(np.uint32)


def _generated(cli: str, spec: str, bits: Bits, randoms: Bits) -> Bits:
    """Runs the C header, which comes from the same program as every other target."""
    with TemporaryDirectory() as folder:
        renamed = "Subject " + spec[spec.index("<") :]
        header = subprocess.check_output([cli, "gen", renamed, "--target", "c"])
        Path(folder, "subject.h").write_bytes(header)
        source, library = Path(__file__).with_suffix(".c"), f"{folder}/subject.so"
        subprocess.check_call(["cc", "-shared", "-fPIC", "-I", folder, source, "-o", library])
        codes = np.empty_like(bits)
        pointers = (ctypes.c_void_p(array.ctypes.data) for array in (bits, randoms, codes))
        ctypes.CDLL(library).encode(*pointers, ctypes.c_size_t(len(bits)))
    return codes
