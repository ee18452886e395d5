"""Each system's encoders from f32, under our names for their formats.

The systems live in separate environments, so each is imported only when it is asked for.
"""

import ctypes
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golden import Floats

# Codes stay in the type that the system gives them: widening would cost a copy.
Codes = NDArray[np.unsignedinteger[Any]]
Encoder = Callable[[Floats], Codes]

# ml_dtypes and PyTorch name their types alike.
DTYPES = {
    "E4M3": "float8_e4m3fn",
    "E5M2": "float8_e5m2",
    "E4M3Fnuz": "float8_e4m3fnuz",
    "E5M2Fnuz": "float8_e5m2fnuz",
    "E4M3B11Fnuz": "float8_e4m3b11fnuz",
    "E4M3Ieee": "float8_e4m3",
    "E3M4": "float8_e3m4",
    "E2M3": "float6_e2m3fn",
    "E3M2": "float6_e3m2fn",
    "E2M1": "float4_e2m1fn",
    "UE8M0": "float8_e8m0fnu",
    "UE5M3": "float8_e5m3fnu",
    "BF16": "bfloat16",
    "F16": "float16",
}

ONNX_TYPES = {
    "E4M3": "FLOAT8E4M3FN",
    "E5M2": "FLOAT8E5M2",
    "E4M3Fnuz": "FLOAT8E4M3FNUZ",
    "E5M2Fnuz": "FLOAT8E5M2FNUZ",
    "E2M3": "FLOAT6E2M3",
    "E3M2": "FLOAT6E3M2",
    "E2M1": "FLOAT4E2M1",
    "UE8M0": "FLOAT8E8M0",
    "BF16": "BFLOAT16",
    "F16": "FLOAT16",
}


def ml_dtypes() -> dict[str, Encoder]:
    """`astype`, to each type that the package adds to NumPy."""
    import ml_dtypes

    def encode(dtype: str, values: Floats) -> Codes:
        return _bits(values.astype(dtype))

    return {name: partial(encode, t) for name, t in DTYPES.items() if hasattr(ml_dtypes, t)}


def pytorch() -> dict[str, Encoder]:
    """`Tensor.to` on the CPU."""
    import torch

    torch.set_num_threads(1)

    def encode(dtype: torch.dtype, values: Floats) -> Codes:
        storage = torch.uint8 if dtype.itemsize == 1 else torch.uint16
        return _bits(torch.from_numpy(values).to(dtype).view(storage).numpy())

    dtypes = {name: getattr(torch, t) for name, t in DTYPES.items() if hasattr(torch, t)}
    return {name: partial(encode, dtype) for name, dtype in dtypes.items()}


def onnx() -> dict[str, Encoder]:
    """A `Cast` node with default attributes, in the reference evaluator."""
    from onnx import TensorProto, helper
    from onnx.reference import ReferenceEvaluator

    def encoder(to: str) -> Encoder:
        cast = ReferenceEvaluator(
            helper.make_node("Cast", ["x"], ["y"], to=getattr(TensorProto, to))
        )
        return lambda values: _bits(cast.run(None, {"x": values})[0])

    return {name: encoder(to) for name, to in ONNX_TYPES.items()}


def native(path: str, formats: Iterable[str]) -> dict[str, Encoder]:
    """Each `void to_e4m3(const float *values, uint32_t *codes, size_t count)` of a library."""
    library = ctypes.CDLL(path)

    def encode(symbol: str, values: Floats) -> Codes:
        codes = np.empty(len(values), np.uint32)
        pointers = (ctypes.c_void_p(array.ctypes.data) for array in (values, codes))
        getattr(library, symbol)(*pointers, ctypes.c_size_t(len(values)))
        return codes

    symbols = {name: f"to_{name.lower()}" for name in formats}
    return {name: partial(encode, s) for name, s in symbols.items() if hasattr(library, s)}


def _bits(array: NDArray[Any]) -> Codes:
    return array.view(f"u{array.itemsize}")
