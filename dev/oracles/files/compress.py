"""Times compressed-tensors as it quantises a model: `compress.py FORMAT MODEL OUT`."""

import sys
import time
from pathlib import Path
from typing import Any

import torch
from compressed_tensors.compressors import ModelCompressor
from compressed_tensors.quantization import QuantizationConfig, apply_quantization_config
from compressed_tensors.quantization.utils import calculate_qparams, generate_gparam
from transformers import AutoModelForCausalLM

SCHEMES = {"mxfp4": "MXFP4A16", "nvfp4": "NVFP4A16", "fp8_row": "FP8_DYNAMIC"}


def calibrate(layer: Any) -> None:
    """The scales for the weight's extremes. compressed-tensors leaves this to its caller."""
    weights, magnitudes = layer.quantization_scheme.weights, layer.weight.abs()
    if weights.block_structure:
        tiles = torch.max_pool2d(magnitudes[None], weights.block_structure, ceil_mode=True)
        amax = tiles[0]
    else:
        amax = magnitudes.reshape(*layer.weight_scale.shape, -1).amax(-1)
    scale = None
    if weights.strategy == "tensor_group":
        scale = layer.weight_global_scale.copy_(generate_gparam(-amax.max(), amax.max()))
    layer.weight_scale.copy_(calculate_qparams(-amax, amax, weights, scale)[0])


def compress(model: Any, scheme: str, folder: Path, shard_size: str = "5GB") -> Any:
    """Saves the model under one of compressed-tensors' presets, and returns its compressor."""
    config = QuantizationConfig(config_groups={scheme: ["Linear"]}, ignore=["lm_head"])
    apply_quantization_config(model, config)
    for layer in model.modules():
        if hasattr(layer, "weight_scale"):
            calibrate(layer)
    compressor = ModelCompressor.from_pretrained_model(model)
    compressor.compress_model(model)
    model.save_pretrained(folder, max_shard_size=shard_size)
    compressor.update_config(folder)
    return compressor


if __name__ == "__main__":
    format, source, output = sys.argv[1:]
    torch.set_grad_enabled(False)
    start = time.perf_counter()
    compress(AutoModelForCausalLM.from_pretrained(source), SCHEMES[format], Path(output))
    print(f"{format:<8} {(time.perf_counter() - start) * 1e3:6.0f} ms", end="")
