"""Calls generated modules with NumPy's scalars and arrays, and judges them by the golden table.

Each argument names a module in the current folder, beside its golden table as JSON.
"""

import importlib
import json
import sys
import warnings
from bisect import bisect_right
from pathlib import Path
from typing import Any

import numpy as np

INTEGERS: list[Any] = [np.dtype(f"{sign}{size}").type for sign in "iu" for size in (1, 2, 4, 8)]
FLOATS: list[Any] = [np.float16, np.float32, np.float64, np.longdouble]
FRAME = [0x12, 0x7F, 0x5A, 0x01, 0x6C, 0x33]


def bits_of(value: Any) -> int:
    return int(np.float32(value).view(np.uint32))


def edges(integer: Any) -> list[int]:
    limits = np.iinfo(integer)
    return [limits.min, limits.min + 1, 0, 1, 3, 100, limits.max // 2 + 1, limits.max]


class Format:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.module = importlib.import_module(prefix)
        table = json.loads(Path(f"{prefix}.json").read_text())
        self.values: list[int] = table["decode"]
        self.starts: list[int] = [start for start, _ in table["encode"]]
        self.codes: list[int] = [code for _, code in table["encode"]]

    def code(self, bits: int) -> int:
        return self.codes[bisect_right(self.starts, bits) - 1]

    def call(self, function: str, *arguments: Any) -> Any:
        result = getattr(self.module, f"{self.prefix}_{function}")(*arguments)
        assert type(result) in (int, float), (function, arguments)
        return result

    def check_integers(self) -> None:
        for integer in INTEGERS:
            for number in edges(integer):
                bits = self.values[number % len(self.values)]
                assert self.call("decode", integer(number)) == bits
                assert bits_of(self.call("to_f32", integer(number))) == bits
                assert self.call("encode", integer(number)) == self.code(number % 2**32)
                assert self.call("from_f32", integer(number)) == self.code(bits_of(number))

    def check_floats(self) -> None:
        for floating in FLOATS:
            for number in [0.0, -0.0, 2**-24, 0.3125, -1.0625, 65504.0, -np.inf, np.nan]:
                assert self.call("from_f32", floating(number)) == self.code(bits_of(number))

    def check_rounding_once(self) -> None:
        """Beside a tie, by less than a float can hold."""
        for start in self.starts:
            # A row that starts on an odd pattern follows a tie that goes down.
            if start % 2 == 0 or start >= 0x7F800000:
                continue
            tie = np.uint32(start - 1).view(np.float32)
            above = np.nextafter(np.longdouble(tie), np.longdouble(np.inf))
            assert self.call("from_f32", above) == self.code(start)
            if 2**60 <= tie < 2**63:
                assert self.call("from_f32", np.int64(int(tie) + 1)) == self.code(start)

    def check_frames(self) -> None:
        stream = int.from_bytes(FRAME, "little")
        for integer in INTEGERS:
            array = np.array(FRAME, integer)
            for frame in [array, list(array), np.repeat(array, 2)[::2], bytes(FRAME)]:
                for offset in (0, 5, 29):
                    code = (stream >> offset) % len(self.values)
                    assert self.call("read", frame, integer(offset)) == code
        # The offset fits its type, and the frame's length in bits does not.
        assert self.call("read", np.zeros(99, np.uint8), np.uint8(255)) == 0
        try:
            self.call("read", np.array([256] * 6), 0)
        except ValueError:
            return
        raise AssertionError("256 passed for a byte")


warnings.simplefilter("error")
sys.path.insert(0, ".")
for name in sys.argv[1:]:
    subject = Format(name)
    subject.check_integers()
    subject.check_floats()
    subject.check_rounding_once()
    subject.check_frames()
