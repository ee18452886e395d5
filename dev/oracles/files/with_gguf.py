"""Decodes GGUF from llama.cpp's tools, against gguf's dequantiser: `with_gguf.py CLI LLAMA_CPP`."""

import ctypes
import subprocess
import sys
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from safetensors.numpy import load_file

from files.cli import Array, Cli, is_same, plant_fault, require_same, run_checks

LLAMA_CPP = Path(sys.argv[2])
RANDOM = np.random.default_rng(0)


def weights(*shape: int) -> Array:
    return RANDOM.standard_normal(shape, np.float32)


def write(path: Path, tensors: dict[str, tuple[Array, Type]]) -> Path:
    """With as much of a Llama's metadata as llama-quantize asks for."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(1)
    writer.add_context_length(64)
    writer.add_embedding_length(256)
    writer.add_feed_forward_length(512)
    writer.add_head_count(2)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_token_list([f"token {number}" for number in range(64)])
    for name, (data, kind) in tensors.items():
        writer.add_tensor(name, data, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def run(tool: str, *arguments: str | Path) -> None:
    subprocess.run([LLAMA_CPP / "bin" / tool, *arguments], check=True, capture_output=True)


def their_values(path: Path) -> dict[str, Array]:
    """ggml has no negative zero, so adding zero to either side makes the two comparable."""
    tensors = gguf.GGUFReader(path).tensors
    return {one.name: gguf.dequantize(one.data, one.tensor_type) + 0 for one in tensors}


def require_values(cli: Cli, path: Path, expected: dict[str, Array]) -> None:
    ours = load_file(cli.decode(path))
    assert ours.keys() == expected.keys()
    for name, values in expected.items():
        require_same(name, ours[name] + 0, values)


def mxfp4(cli: Cli) -> None:
    """MXFP4, BF16, F16 and F32 from llama-quantize decode to gguf's values, whole and split"""
    shapes = {"token_embd": (64, 256), "output": (64, 256), "blk.0.attn_norm": (256,)}
    shapes |= {"blk.0.attn_q": (256, 256), "blk.0.ffn_up_exps": (3, 512, 256)}
    tensors = {f"{name}.weight": (weights(*shape), Type.F32) for name, shape in shapes.items()}
    plain, small = write(cli.folder / "plain.gguf", tensors), cli.folder / "small.gguf"
    options = ["--token-embedding-type", "bf16", "--output-tensor-type", "f16"]
    run("llama-quantize", *options, "--tensor-type", "attn_q=mxfp4", plain, small, "MXFP4_MOE")
    kinds = {tensor.tensor_type for tensor in gguf.GGUFReader(small).tensors}
    assert kinds == {Type.MXFP4, Type.BF16, Type.F16, Type.F32}, kinds
    expected = their_values(small)
    require_values(cli, small, expected)
    run("llama-gguf-split", "--split-max-tensors", "2", small, cli.folder / "part")
    require_values(cli, cli.folder / "part-00001-of-00003.gguf", expected)

    faulty = load_file(cli.decode(plant_fault(small)))
    if all(is_same(faulty[name] + 0, values) for name, values in expected.items()):
        sys.exit("a planted fault was missed")


def nvfp4(cli: Cli) -> None:
    """NVFP4 from ggml's quantiser decodes to gguf's values, times a scale for each expert"""
    values = weights(3, 100, 320)
    blocks = np.zeros((3, 100, 320 // 64 * 36), np.uint8)
    quantize = ctypes.CDLL(str(LLAMA_CPP / "lib/libggml-base.so")).quantize_row_nvfp4_ref
    quantize(values.ctypes, blocks.ctypes, ctypes.c_int64(values.size))
    # Powers of two, so that the order of the products does not matter.
    scales = np.array([0.25, 2, 2**-9], np.float32)
    tensors = {"a.weight": (blocks, Type.NVFP4), "b.weight": (blocks, Type.NVFP4)}
    path = write(cli.folder / "nvfp4.gguf", {**tensors, "b.scale": (scales, Type.F32)})
    expected = their_values(path)
    expected["b.weight"] *= expected.pop("b.scale")[:, None, None]
    assert np.linalg.norm(expected["a.weight"] - values) < 0.11 * np.linalg.norm(values)
    require_values(cli, path, expected)


if __name__ == "__main__":
    run_checks(nvfp4, mxfp4)
