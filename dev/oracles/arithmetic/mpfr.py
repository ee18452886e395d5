"""Answers each request on standard input with MPFR's results, rounded down and up to doubles.

A request is a line, `operation arity count`, and then `count` lists of `arity` doubles.
"""

import math
import sys
from array import array
from collections.abc import Callable
from functools import cache
from typing import Any

import gmpy2

Operation = Callable[..., Any]

# Exact for any sum of squares, and far finer than any result needs.
WIDE = gmpy2.context(precision=1200)
# A quotient of logarithms that is really a short fraction becomes it again here.
SNAP = gmpy2.context(precision=300)
PI = WIDE.const_pi()


@cache
def wide_log2(x: float) -> Any:
    return WIDE.log2(x)


def to_i32(x: float) -> int:
    return 0 if math.isnan(x) else int(max(-(2.0**31), min(x, 2.0**31 - 1)))


def operations(rounding: int) -> dict[str, Operation]:
    """Each of picofloat's operations, by its name there."""
    mpfr = gmpy2.ieee(64)
    mpfr.round = rounding

    def mod_floor(x: float, y: float) -> Any:
        remainder = mpfr.fmod(x, y)
        if remainder == 0:
            return math.copysign(0, y)
        return remainder if (x < 0) == (y < 0) else mpfr.add(remainder, y)

    alike = "add sub mul div sqrt hypot atan2 log2 log10 exp exp2 cbrt sin cos tan asin acos atan"
    hyperbolic = "sinh cosh tanh asinh acosh atanh"
    return {name: getattr(mpfr, name) for name in f"{alike} {hyperbolic}".split()} | {
        "rem": mpfr.fmod,
        "mod_floor": mod_floor,
        "mul_add": mpfr.fma,
        "recip": lambda x: mpfr.div(1.0, x),
        "floor": mpfr.rint_floor,
        "ceil": mpfr.rint_ceil,
        "trunc": mpfr.rint_trunc,
        "round": mpfr.rint_round,
        "round_ties_even": WIDE.rint,
        "fract": lambda x: mpfr.sub(x, mpfr.rint_trunc(x)),
        "rhypot": lambda x, y: mpfr.div(1.0, WIDE.hypot(x, y)),
        "powf": mpfr.pow,
        "powi": lambda x, y: mpfr.pow(x, float(to_i32(y))),
        "log": lambda x, y: mpfr.mul(SNAP.div(wide_log2(x), wide_log2(y)), 1.0),
        "ln": mpfr.log,
        "ln_1p": mpfr.log1p,
        "exp_m1": mpfr.expm1,
        "to_degrees": lambda x: mpfr.div(WIDE.mul(x, 180.0), PI),
        "to_radians": lambda x: mpfr.div(WIDE.mul(x, PI), 180.0),
    }


def main() -> None:
    print(gmpy2.mpfr_version(), file=sys.stderr)
    directions = [operations(gmpy2.RoundDown), operations(gmpy2.RoundUp)]
    while request := sys.stdin.buffer.readline():
        name, *sizes = request.decode().split()
        arity, count = map(int, sizes)
        operands = array("d", sys.stdin.buffer.read(8 * arity * count))
        columns = [operands[place::arity] for place in range(arity)]
        for direction in directions:
            sys.stdout.buffer.write(array("d", map(direction[name], *columns)).tobytes())
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
