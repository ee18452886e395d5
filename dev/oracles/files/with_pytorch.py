"""Holds the CLI's files to PyTorch's loader and to torchao: `with_pytorch.py CLI MODEL`."""

import sys
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torchao.prototype.mx_formats import mx_tensor, nvfp4_tensor

from files.cli import (
    BLOCKS,
    Array,
    Cli,
    is_same,
    nibbles,
    plant_fault,
    require_same,
    run_checks,
    scaled,
)

FP8 = ["float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"]
FP4 = torch.float4_e2m1fn_x2
MODEL = Path(sys.argv[2])
MATRIX = "model.layers.0.mlp.up_proj.weight"


def floats(tensor: torch.Tensor) -> Array:
    """PyTorch cannot convert FP4 itself."""
    return (
        nibbles(tensor.view(torch.uint8).numpy()) if tensor.dtype == FP4 else tensor.float().numpy()
    )


def elements(cli: Cli) -> None:
    """PyTorch loads the whole model in each FP8 format, and finds what its own cast gives"""
    model = load_file(MODEL)
    for format in FP8:
        encoded = cli.encode(format, MODEL)
        stored, decoded = load_file(encoded), load_file(cli.decode(encoded))
        assert stored.keys() == decoded.keys() == model.keys()
        for name, weights in model.items():
            expected = weights.to(getattr(torch, format))
            assert stored[name].dtype == expected.dtype
            require_same(name, floats(stored[name]), floats(expected))
            require_same(name, decoded[name].numpy(), floats(expected))
    last = "model.norm.weight"
    before = floats(stored[last])
    if is_same(floats(load_file(plant_fault(encoded))[last]), before):
        sys.exit("a planted fault was missed")


def blocks(cli: Cli) -> None:
    """PyTorch loads the whole model in blocks, and elements times scales are what decode gives"""
    for format, block in BLOCKS.items():
        encoded = cli.encode(format, MODEL)
        stored = load_file(encoded)
        for name, decoded in load_file(cli.decode(encoded)).items():
            scales = floats(stored[name + ("_scale_inv" if format == "fp8_tile" else "_scale")])
            scales = scales * float(
                stored.get(name + "_scale_2", 1 / 64 if format == "mxint8" else 1)
            )
            require_same(name, decoded.numpy(), scaled(floats(stored[name]), scales, block))


def odd_shapes(cli: Cli) -> None:
    """PyTorch loads scalars, empty tensors, odd rows, FP6 and custom formats"""
    shapes = [(), (0,), (2, 0), (0, 3), (1,), (3, 3), (2, 5), (4, 2), (2, 128, 33)]
    tensors = {str(shape): torch.ones(shape) for shape in shapes}
    tensors |= {"mask": torch.tensor([True, False, True]), "ids": torch.arange(3)}
    save_file(tensors, cli.folder / "odd.safetensors")
    formats = ["e2m1", "e2m3", "ue8m0", "tf32", "H < e:5, m:10 >", "X < e:3, m:1 >", "mxfp6_e3m2"]
    for format in [*formats, *BLOCKS]:
        encoded = cli.encode(format, cli.folder / "odd.safetensors")
        assert load_file(encoded).keys() >= tensors.keys()
        torch.testing.assert_close(load_file(cli.decode(encoded)), tensors)


def checkpoints(cli: Cli) -> None:
    """torchao's MXFP4 (in gpt-oss's layout too), MXFP8 and NVFP4 decode to its own values"""
    weights = load_file(MODEL)[MATRIX].float()
    stored: dict[str, torch.Tensor] = {}
    expected = {}
    for name, dtype in [("mxfp8", torch.float8_e4m3fn), ("mxfp4", FP4)]:
        scales, codes = mx_tensor.to_mx(weights, dtype, 32)
        expected[name] = mx_tensor.to_dtype(codes, scales, dtype, 32, torch.float32)
        stored |= {name: codes.view(dtype), f"{name}_scale": scales}

    stored["experts_blocks"] = codes.view(torch.uint8).reshape(4, -1, scales.shape[-1], 16).clone()
    stored["experts_scales"] = scales.view(torch.uint8).reshape(4, -1, scales.shape[-1]).clone()
    expected["experts"] = expected["mxfp4"].reshape(4, -1, weights.shape[-1])

    scale = nvfp4_tensor.per_tensor_amax_to_scale(weights.abs().max())
    nvfp4 = nvfp4_tensor.NVFP4Tensor.to_nvfp4(weights, per_tensor_scale=scale)
    stored |= {"nvfp4": nvfp4.qdata, "nvfp4_scale": nvfp4.scale, "nvfp4_scale_2": scale}
    expected["nvfp4"] = nvfp4.dequantize(torch.float32)

    save_file(stored, cli.folder / "theirs.safetensors")
    for option, dtype in [("f32", torch.float32), ("bf16", torch.bfloat16), ("f16", torch.float16)]:
        decoded = load_file(cli.decode(cli.folder / "theirs.safetensors", "--dtype", option))
        assert decoded.keys() == expected.keys()
        for name, values in expected.items():
            require_same(name, floats(decoded[name]), floats(values.to(dtype)))


if __name__ == "__main__":
    run_checks(odd_shapes, checkpoints, elements, blocks)
