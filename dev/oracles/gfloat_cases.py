"""gfloat's own formats and custom ones, under each of its rounding modes, saturating and not."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, product

import gfloat
import numpy as np
from gfloat import formats
from gfloat.types import Domain, FormatInfo, RoundMode, Signedness

from golden import Bits, Case, Difference, Encoded, Floats, Mask

ROUNDINGS = {
    "nearest_even": RoundMode.TiesToEven,
    "nearest_away": RoundMode.TiesToAway,
    "toward_zero": RoundMode.TowardZero,
    "up": RoundMode.TowardPositive,
    "down": RoundMode.TowardNegative,
}

NAMED = {
    "E4M3": formats.format_info_ocp_e4m3,
    "E5M2": formats.format_info_ocp_e5m2,
    "E2M3": formats.format_info_ocp_e2m3,
    "E3M2": formats.format_info_ocp_e3m2,
    "E2M1": formats.format_info_ocp_e2m1,
    "UE8M0": formats.format_info_ocp_e8m0,
}

# The other predefined formats, then corners: (e, m, bias, signed, specials).
CUSTOM = [
    (4, 3, 11, True, "fnuz"),
    (4, 3, 7, True, "ieee"),
    (3, 4, 3, True, "ieee"),
    (4, 3, 7, False, "fn_nan"),
    (5, 3, 15, False, "fn_nan"),
    (5, 6, 15, False, "ieee"),
    (5, 5, 15, False, "ieee"),
    (8, 10, 127, True, "ieee"),
    (1, 0, 0, True, "finite"),
    (1, 5, -3, True, "fn_nan"),
    (2, 1, 147, True, "ieee"),
    (3, 0, 3, True, "finite"),
    (3, 2, -120, True, "finite"),
    (4, 4, 3, False, "finite"),
    (5, 0, 16, True, "fn_nan"),
    (6, 5, 135, True, "fnuz"),
    (8, 0, 148, False, "finite"),
    (8, 3, 128, True, "fn_nan"),
]


def _one_nan(e: Encoded) -> Mask:
    all_ones: Mask = e.theirs == len(e.table.values) - 1
    return e.both_nan() & all_ones


ONE_NAN = Difference("gfloat-one-nan", _one_nan)


def cases() -> Iterator[Case]:
    every = chain(chosen_formats(), _p3109_formats())
    for (name, options, info), rounding, saturate in product(every, ROUNDINGS, (True, False)):
        overflow = "saturate" if saturate else "no_saturate"
        spec = f"{name} < {options}{overflow}, round: {rounding} >"
        yield _case(spec, info, ROUNDINGS[rounding], saturate)


def chosen_formats() -> Iterator[tuple[str, str, FormatInfo]]:
    """Each format as our name and options, and as gfloat's description."""
    for name, info in NAMED.items():
        yield name, "", info
    yield "F16", "e:5, m:10, ", formats.format_info_binary16
    yield "BF16", "e:8, m:7, ", formats.format_info_bfloat16
    for e, m, bias, signed, specials in CUSTOM:
        info = FormatInfo(
            "custom",
            k=signed + e + m,
            precision=m + 1,
            bias=bias,
            is_signed=signed,
            domain=Domain.Extended if specials == "ieee" else Domain.Finite,
            has_nz=signed and specials != "fnuz",
            num_high_nans={"ieee": 2**m - 1, "fn_nan": 1}.get(specials, 0),
            has_subnormals=True,
            is_twos_complement=False,
        )
        yield "Custom", f"{_layout(info)}bias:{bias}, {specials}, ", info


def _p3109_formats() -> Iterator[tuple[str, str, FormatInfo]]:
    """All those of 3 to 8 bits that have an exponent bit."""
    for bits, signedness, domain in product(range(3, 9), Signedness, Domain):
        signed = signedness == Signedness.Signed
        for precision in range(1, bits + 1 - signed):
            info = formats.format_info_p3109(bits, precision, signedness, domain)
            finite = "fnuz" if signed else f"fn_nan, bias:{info.bias}"
            specials = "p3109" if domain == Domain.Extended else finite
            yield info.name, f"{_layout(info)}{specials}, ", info


def _layout(info: FormatInfo) -> str:
    return f"e:{info.expBits}, m:{info.tSignificandBits}, {'' if info.is_signed else 'unsigned, '}"


def _case(spec: str, info: FormatInfo, mode: RoundMode, saturate: bool) -> Case:
    def encode(inputs: Floats) -> Bits:
        rounded = gfloat.round_ndarray(info, inputs.astype(np.float64), mode, saturate)
        return gfloat.encode_ndarray(info, rounded).astype(np.uint32)

    def decode(codes: Bits) -> Floats:
        return gfloat.decode_ndarray(info, codes.astype(np.int64)).astype(np.float32)

    return Case(spec, encode, decode, [ONE_NAN], partial(accepted, info, saturate))


def accepted(info: FormatInfo, saturate: bool, inputs: Floats) -> Mask:
    """gfloat raises, or returns no code of the format, for the other inputs."""
    refused = np.isnan(inputs) & (info.num_nans == 0)
    if not info.is_signed:
        refused |= inputs < info.min
    if info.num_nans == 0 and not saturate:
        refused |= np.abs(inputs) > info.max
    return ~refused
