"""Byte for byte against torchao: MX under each rule, NVFP4, FP8 with f32 scales, the swizzle."""

from dataclasses import replace

import numpy as np
import torch
from torchao.prototype.mx_formats import constants, mx_tensor, nvfp4_tensor, utils
from torchao.quantization import quant_primitives

from blocks.judge import Judge, amax, differ, must_catch
from blocks.ours import MX_FLOATS, RULES, Bytes, Format
from golden import Floats

EDGE_BLOCKS = 100_000
# Each element's type and largest value.
ELEMENTS = {
    "mxfp8_e4m3": (torch.float8_e4m3fn, 448),
    "mxfp8_e5m2": (torch.float8_e5m2, 57344),
    "mxfp6_e2m3": (constants.DTYPE_FP6_E2M3, 7.5),
    "mxfp6_e3m2": (constants.DTYPE_FP6_E3M2, 28),
    "mxfp4": (torch.float4_e2m1fn_x2, 6),
}


def raw(tensor: torch.Tensor) -> Bytes:
    flat: Bytes = tensor.contiguous().flatten().view(torch.uint8).numpy()
    return flat


def pack_fp6(codes: Bytes) -> Bytes:
    """torchao keeps each FP6 code in a byte."""
    bits = np.unpackbits(codes, bitorder="little").reshape(-1, 8)
    return np.packbits(bits[:, :6], bitorder="little")


def compare_mx(judge: Judge, data: str, format_: Format, rule: str, blocks: Floats) -> None:
    (dtype, largest), count = ELEMENTS[format_.preset], len(blocks)
    mode = mx_tensor.ScaleCalculationMode[rule.upper()]
    scales, elements = mx_tensor.to_mx(torch.from_numpy(blocks), dtype, 32, mode)
    values = mx_tensor.to_dtype(elements, scales, dtype, 32, torch.float32).numpy()
    packed = pack_fp6(raw(elements)) if "fp6" in format_.preset else raw(elements)

    ours = format_.quantize(blocks)
    same_scale = ours.scales == raw(scales)
    wrong = ~same_scale | differ(ours.elements, packed, count) | differ(ours.values, values, count)
    clipped_by = amax(blocks) / np.ldexp(float(largest), raw(scales).astype(int) - 127) - 1
    barely_clips = (ours.scales == raw(scales) + 1) & (clipped_by > 0) & (clipped_by < 2**-17)
    excuses = {
        "torchao-nan-elements": same_scale & (ours.scales == 0xFF),
        "torchao-smallest-scale": same_scale & (ours.scales == 0),
        "torchao-rceil-log2": barely_clips & (rule == "rceil"),
    }
    judge.hold(data, f"{format_.preset} under {rule}", wrong, excuses)


def compare_nvfp4(judge: Judge, data: str, format_: Format, given: float | None, x: Floats) -> None:
    matrix, count = torch.from_numpy(x), x.size // 16
    automatic = nvfp4_tensor.per_tensor_amax_to_scale(matrix.abs().max())
    scale = automatic if given is None else torch.tensor(given)
    theirs = nvfp4_tensor.NVFP4Tensor.to_nvfp4(matrix, per_tensor_scale=scale)

    ours = format_.quantize(x)
    same_scale = (ours.scales == raw(theirs.scale)) & (ours.tensor_scale == scale.item())
    wrong = ~same_scale | differ(ours.elements, raw(theirs.qdata), count)
    wrong |= differ(ours.values, theirs.dequantize(torch.float32).numpy(), count)
    excuses = {
        "torchao-nan-elements": same_scale & (ours.scales == 0x7F),
        "torchao-tensor-scale": np.full(count, not 2**-120 <= scale.item() < np.inf),
    }
    judge.hold(data, "nvfp4", wrong, excuses)


def compare_fp8(judge: Judge, driver: str, x: Floats) -> None:
    matrix, (rows, columns) = torch.from_numpy(x), x.shape
    spans = {"fp8_tensor": (rows, columns), "fp8_row": (1, columns)}
    if rows % 128 == columns % 128 == 0:
        spans["fp8_tile"] = (128, 128)
    for preset, span in spans.items():
        scales = quant_primitives._choose_scale_float8(matrix, span)
        elements = quant_primitives._quantize_affine_float8(matrix, scales)
        ours = Format(driver, preset).quantize(x)
        wrong = differ(ours.scales, raw(scales), 1) | differ(ours.elements, raw(elements), 1)
        zeros = np.array([not (x.any() or ours.values.any())])
        judge.hold("matrices with f32 scales", preset, wrong, {"torchao-zero-scale": zeros})


def compare_swizzle(judge: Judge, format_: Format, x: Floats) -> None:
    scales = torch.from_numpy(format_.quantize(x).scales.reshape(len(x), -1))
    wrong = differ(format_.swizzle(x), raw(utils.to_blocked(scales)), 1)
    judge.hold("swizzled matrices", format_.preset, wrong)


def check(judge: Judge, driver: str, weights: list[Floats], _library: str) -> None:
    mxfp4, nvfp4 = Format(driver, "mxfp4"), Format(driver, "nvfp4")
    edges = mxfp4.edges(EDGE_BLOCKS, 32)
    samples = [("edge blocks", edges)]
    if weights:
        blocks = np.concatenate([matrix.reshape(-1, 32) for matrix in weights])
        samples += [("weights", part) for part in np.array_split(blocks, 16)]
    for data, blocks in samples:
        for preset in MX_FLOATS:
            for rule in RULES:
                compare_mx(judge, data, Format(driver, preset, rule), rule, blocks)

    short_edges = nvfp4.edges(EDGE_BLOCKS, 16)
    for scale in [1.0, 0.003, 2.0**-120, 1e30]:
        compare_nvfp4(judge, "edge blocks", replace(nvfp4, tensor_scale=scale), scale, short_edges)
    for block in short_edges[:200]:
        compare_nvfp4(judge, "edge blocks", nvfp4, None, block[None])
    for matrix in weights:
        compare_nvfp4(judge, "weights", nvfp4, None, matrix)
        compare_fp8(judge, driver, matrix)
    for rows, columns in [(1, 1), (128, 4), (129, 5), (300, 9)]:
        for format_ in [mxfp4, nvfp4]:
            compare_swizzle(judge, format_, edges[: rows * columns].reshape(rows, -1))

    must_catch("another rule", lambda judge: compare_mx(judge, "", mxfp4, "even", edges))
    off = replace(nvfp4, tensor_scale=1 + 2**-23)
    must_catch("a scale one bit off", lambda judge: compare_nvfp4(judge, "", off, 1.0, short_edges))
