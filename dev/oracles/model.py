"""Prepares the real-weights run: `model.py FOLDER`.

For each format, writes the model's scaled weights (NAME.f32) and ml_dtypes' codes (NAME.codes).
"""

import sys
from pathlib import Path

import ml_dtypes
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from golden import Floats

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FORMATS = ["float8_e4m3fn", "float8_e5m2", "float4_e2m1fn"]


def scale(tensor: Floats, largest: np.float32) -> Floats:
    """Brings the tensor's largest magnitude to `largest`. A tensor of zeros stays as it is."""
    scaled: Floats = tensor / (np.abs(tensor).max() or 1) * largest
    return scaled


def load() -> list[Floats]:
    model = load_file(hf_hub_download(MODEL, "model.safetensors"))
    return [tensor for _, tensor in sorted(model.items()) if tensor.dtype == np.float32]


def main(folder: Path) -> None:
    tensors = [tensor.ravel() for tensor in load()]
    print(f"{MODEL}: {sum(t.size for t in tensors):,} weights in {len(tensors)} f32 tensors")
    for name in FORMATS:
        largest = np.float32(ml_dtypes.finfo(np.dtype(name)).max)
        weights = np.concatenate([scale(tensor, largest) for tensor in tensors])
        weights.tofile(folder / f"{name}.f32")
        weights.astype(name).tofile(folder / f"{name}.codes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
