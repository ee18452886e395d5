"""Decodes what other programs' own quantisers write, against their own dequantisers."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import comfy_kitchen
import mlx.core as mx
import modelopt.torch.quantization as mtq
import numpy as np
import torch
from modelopt.torch.export import export_hf_checkpoint
from modelopt.torch.quantization.qtensor import NVFP4QTensor
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM

from files.cli import Cli, run_checks
from files.compress import compress

# Rows that are not whole tiles, nor whole bands of swizzled scales.
ROWS, COLUMNS = 160, 320
# Of an f32 product taken in another order, and of a value that the producer rounds to bf16.
F32_STEPS, BF16_STEP = 2.0**-22, 2.0**-7


def require_close(what: str, actual: Any, expected: Any, tolerance: float) -> None:
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=0, err_msg=what, strict=True)
    if np.allclose(np.roll(actual, 1, axis=-1), expected, rtol=tolerance, atol=0):
        sys.exit(f"{what}: a planted fault was missed")


def llama(hidden: int, inner: int) -> Any:
    torch.manual_seed(0)
    sizes = {"hidden_size": hidden, "intermediate_size": inner, "vocab_size": 64}
    config = AutoConfig.for_model("llama", num_hidden_layers=1, num_attention_heads=2, **sizes)
    config.architectures = ["LlamaForCausalLM"]
    return AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)


def linear_layers(model: Any) -> dict[str, Any]:
    return {name: layer for name, layer in model.named_modules() if name.endswith("_proj")}


def decoded(cli: Cli, path: Path) -> dict[str, torch.Tensor]:
    return load_file(cli.decode(path))


def compressed_tensors(cli: Cli) -> None:
    """sharded folders that compressed-tensors writes decode to its own values"""
    for scheme in ["FP8", "FP8_DYNAMIC", "FP8_BLOCK", "MXFP8", "MXFP6A16", "MXFP4", "NVFP4"]:
        model, folder = llama(ROWS, COLUMNS), cli.folder / scheme
        compress(model, scheme, folder, "30KB").decompress_model(model)
        ours = decoded(cli, folder)
        for name, layer in linear_layers(model).items():
            require_close(scheme, ours[f"{name}.weight"], layer.weight.float(), BF16_STEP)


def stored_form(folder: Path) -> Any:
    """Each tensor's name, dtype and shape, and what the two configs call the format."""
    tensors = load_file(folder / "model.safetensors").items()
    entry = json.loads((folder / "config.json").read_text())["quantization_config"]
    older = json.loads((folder / "hf_quant_config.json").read_text())["quantization"]
    formats = [(one["quant_algo"], one.get("group_size")) for one in (entry, older)]
    return {name: (tensor.dtype, tensor.shape) for name, tensor in tensors}, formats


def model_optimizer(cli: Cli) -> None:
    """Model Optimizer's exports decode to near the weights, and ours have its names and shapes"""
    schemes = {
        "FP8_DEFAULT": None,
        "NVFP4_DEFAULT": None,
        "MXFP4_DEFAULT": None,
        "FP8_PER_CHANNEL_PER_TOKEN": "fp8_row",
        "FP8_2D_BLOCKWISE_WEIGHT_ONLY": "fp8_tile",
        "MXFP8_DEFAULT": "mxfp8",
        "W4A16_NVFP4": "nvfp4",
    }
    plain = llama(256, 384)
    plain.save_pretrained(cli.folder / "plain")
    for scheme, format in schemes.items():
        model, folder = llama(256, 384), cli.folder / scheme
        with redirect_stdout(None):
            mtq.quantize(model, getattr(mtq, f"{scheme}_CFG"), lambda m: m(torch.arange(8)[None]))
            export_hf_checkpoint(model, export_dir=folder)
        # It has no reader of its own exports, so the error must be that of the format.
        ours, allowed = decoded(cli, folder), 0.13 if "FP4" in scheme else 0.03
        for name, layer in linear_layers(plain).items():
            error = (ours[f"{name}.weight"] - layer.weight).norm() / layer.weight.norm()
            assert error < allowed, (scheme, name, error)
        if format:
            cli.run("encode", format, "plain", "-o", format, "--layout", "modelopt")
            assert stored_form(cli.folder / format) == stored_form(folder), scheme


def nvidia_rule(cli: Cli) -> None:
    """`--rule nvidia` writes the bytes of Model Optimizer's quantiser; the default rule does not"""
    torch.manual_seed(0)
    # The rows reach every scale, the subnormal ones too. Rounding to bf16 makes ties.
    weights = torch.randn(4096, 1024) * torch.logspace(0, -24, 4096, base=2)[:, None]
    weights[7, :32] = 0
    for dtype in [torch.float32, torch.bfloat16]:
        source = cli.folder / "weights.safetensors"
        save_file({"w": weights.to(dtype)}, source)
        packed, *scales = NVFP4QTensor.quantize(weights.to(dtype), 16)
        theirs = [raw_bytes(part) for part in [packed._quantized_data, *scales]]
        for options in [["--rule", "nvidia"], []]:
            stored = load_file(cli.encode("nvfp4", source, *options))
            ours = [raw_bytes(stored[name]) for name in ["w", "w_scale", "w_scale_2"]]
            assert (ours == theirs) == bool(options), (dtype, options)


def raw_bytes(tensor: torch.Tensor) -> bytes:
    return bytes(tensor.reshape(-1).view(torch.uint8).numpy())


def mlx(cli: Cli) -> None:
    """MLX's MXFP4, MXFP8 and NVFP4, with and without a tensor scale, decode to its own values"""
    mx.random.seed(0)
    experts = mx.random.normal((3, ROWS, COLUMNS)) * mx.array([1, 2, 5])[:, None, None]
    for mode, bits, size in [("mxfp4", 4, 32), ("mxfp8", 8, 32), ("nvfp4", 4, 16)]:
        weight, scales = mx.quantize(experts, mode=mode)
        stored = {"a.weight": weight, "a.scales": scales}
        expected = {"a.weight": mx.dequantize(weight, scales, mode=mode, dtype=mx.float32)}
        if mode == "nvfp4":
            amax = mx.abs(experts).max(axis=(1, 2))
            each = [mx.quantize(experts[n], mode=mode, global_scale=amax[n]) for n in range(3)]
            stored |= {"b.weight": mx.stack([w for w, _ in each]), "b.global_scale": amax}
            stored["b.scales"] = mx.stack([s for _, s in each])
            options = {"mode": mode, "dtype": mx.float32}
            values = [mx.dequantize(*each[n], global_scale=amax[n], **options) for n in range(3)]
            expected["b.weight"] = mx.stack(values)
        folder = cli.folder / mode
        folder.mkdir()
        mx.save_safetensors(str(folder / "model.safetensors"), stored, {"format": "mlx"})
        config = {"quantization": {"group_size": size, "bits": bits, "mode": mode}}
        (folder / "config.json").write_text(json.dumps(config))
        ours = decoded(cli, folder)
        assert ours.keys() == expected.keys()
        for name, theirs in expected.items():
            require_close(f"{mode} {name}", ours[name], np.array(theirs), F32_STEPS)


def comfyui(cli: Cli) -> None:
    """comfy-kitchen's NVFP4 and MXFP8, under ComfyUI's markers, decode to its own values"""
    torch.manual_seed(0)
    weights = torch.randn(3 * ROWS, COLUMNS + 32)
    scale = weights.abs().max() / 2688
    fp4, fp4_scales = comfy_kitchen.quantize_nvfp4(weights, scale)
    fp8, fp8_scales = comfy_kitchen.quantize_mxfp8(weights)
    stored = {"nvfp4.weight": fp4, "nvfp4.weight_scale": fp4_scales, "nvfp4.weight_scale_2": scale}
    stored |= {"mxfp8.weight": fp8, "mxfp8.weight_scale": fp8_scales}
    expected = {
        "nvfp4": comfy_kitchen.dequantize_nvfp4(fp4, scale, fp4_scales, torch.float32),
        "mxfp8": comfy_kitchen.dequantize_mxfp8(fp8, fp8_scales, torch.float32),
    }
    for format in expected:
        marker = json.dumps({"format": format}).encode()
        stored[f"{format}.comfy_quant"] = torch.tensor(list(marker), dtype=torch.uint8)
    save_file(stored, cli.folder / "comfy.safetensors")
    ours = decoded(cli, cli.folder / "comfy.safetensors")
    assert len(ours) == len(expected)
    for format, theirs in expected.items():
        require_close(format, ours[f"{format}.weight"], theirs, F32_STEPS)


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    run_checks(compressed_tensors, model_optimizer, nvidia_rule, mlx, comfyui)
