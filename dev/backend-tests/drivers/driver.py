"""Answers calls on standard input; src/runner/process.rs describes the exchange."""

import importlib
import math
import struct
import sys
import time
from array import array
from collections.abc import Callable
from pathlib import Path

REFUSED = 0xFFFFFFFF


def read(function: Callable[[bytes, int], int], frame: bytes, length: int, offset: int) -> int:
    try:
        return function(frame[:length], offset)
    except ValueError as error:
        assert f"bit {offset} of a {length}-byte frame" in str(error)
        return REFUSED


def run(name: str, inputs: bytes) -> bytes:
    module = max((path.stem for path in Path().iterdir() if name.startswith(path.stem)), key=len)
    function = getattr(importlib.import_module(module), name)
    if name.endswith("_read"):
        calls = struct.iter_unpack("<8sIi", inputs)
        return array("I", (read(function, *call) for call in calls)).tobytes()
    if name.endswith("_operation"):
        return array("I", (function(*call) for call in struct.iter_unpack("<3I", inputs))).tobytes()
    results = list(map(function, array("d" if name.endswith("_from_f32") else "I", inputs)))
    narrowed = array("f" if name.endswith("_to_f32") else "I", results)
    assert all(a == b or math.isnan(b) for a, b in zip(narrowed, results, strict=True))
    return narrowed.tobytes()


sys.path.insert(0, ".")
stdin, stdout = sys.stdin.buffer, sys.stdout.buffer
while line := stdin.readline():
    name, *_, input_size, output_size = line.decode().split()
    inputs, poisoned = stdin.read(int(input_size)), stdin.read(int(output_size))
    start = time.perf_counter_ns()
    outputs = run(name, inputs)
    elapsed = time.perf_counter_ns() - start
    stdout.write(outputs + poisoned[len(outputs) :] + struct.pack("<Q", elapsed))
    stdout.flush()
