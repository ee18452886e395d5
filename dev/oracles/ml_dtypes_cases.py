"""Every float format of ml_dtypes. It has one policy: to nearest, with no saturation."""

from collections.abc import Iterator

import ml_dtypes
import numpy as np

from golden import Bits, Case, Difference, Encoded, Floats, Mask


def _nan_payload(e: Encoded) -> Mask:
    their_nan = e.table.decode(e.theirs)
    no_payload: Mask = their_nan.view(np.uint32) & 0x003F_FFFF == 0
    same_sign: Mask = np.signbit(their_nan) == np.signbit(e.inputs)
    return np.isnan(e.inputs) & e.both_nan() & no_payload & same_sign


def _nan_to_zero(e: Encoded) -> Mask:
    theirs = e.table.decode(e.theirs)
    is_zero: Mask = theirs == 0
    flipped: Mask = np.signbit(theirs) != np.signbit(e.inputs)
    return np.isnan(e.inputs) & is_zero & flipped


def _tiny_negative(e: Encoded) -> Mask:
    rounds_to_zero: Mask = (e.inputs < 0) & (e.inputs >= -e.table.values.view(np.float32)[1] / 2)
    return rounds_to_zero & np.isnan(e.table.decode(e.theirs))


NAN_PAYLOAD = Difference("ml_dtypes-nan-payload", _nan_payload)
NAN_TO_ZERO = Difference("ml_dtypes-nan-to-zero", _nan_to_zero)
TINY_NEGATIVE = Difference("ml_dtypes-tiny-negative", _tiny_negative)

FORMATS: dict[str, tuple[str, list[Difference]]] = {
    "bfloat16": ("BF16 < e:8, m:7 >", [NAN_PAYLOAD]),
    "float4_e2m1fn": ("E2M1", [NAN_TO_ZERO]),
    "float6_e2m3fn": ("E2M3", [NAN_TO_ZERO]),
    "float6_e3m2fn": ("E3M2", [NAN_TO_ZERO]),
    "float8_e3m4": ("E3M4", [NAN_PAYLOAD]),
    "float8_e4m3": ("E4M3Ieee", [NAN_PAYLOAD]),
    "float8_e4m3b11fnuz": ("E4M3B11Fnuz < no_saturate >", []),
    "float8_e4m3fn": ("E4M3 < no_saturate >", []),
    "float8_e4m3fnuz": ("E4M3Fnuz < no_saturate >", []),
    "float8_e5m2": ("E5M2", [NAN_PAYLOAD]),
    "float8_e5m2fnuz": ("E5M2Fnuz < no_saturate >", []),
    "float8_e5m3fnu": ("UE5M3 < no_saturate >", [TINY_NEGATIVE]),
    "float8_e8m0fnu": ("UE8M0 < no_saturate, round: nearest_away >", []),
}


def cases() -> Iterator[Case]:
    for name in ml_dtypes.__all__:
        if "float" in name:
            yield _case(np.dtype(name), *FORMATS[name])


def _case(dtype: np.dtype[np.generic], spec: str, differences: list[Difference]) -> Case:
    storage = f"u{dtype.itemsize}"

    def encode(inputs: Floats) -> Bits:
        return inputs.astype(dtype).view(storage).astype(np.uint32)

    def decode(codes: Bits) -> Floats:
        return codes.astype(storage).view(dtype).astype(np.float32)

    return Case(spec, encode, decode, differences)
