"""Writes the small files that stand for the reader's own in the manual's commands."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

weights = np.random.default_rng(0).standard_normal((4, 32), dtype=np.float32)
save_file({"layer.weight": weights, "norm.weight": weights[0]}, "model.safetensors")
Path("my-model").mkdir()
Path("my-model/config.json").write_text("{}")
layers = {"layers.0.down_proj.weight": weights, "lm_head.weight": -weights}
save_file({**layers, "norm.weight": weights[0]}, "my-model/model.safetensors")
np.save("taps.npy", weights)
log = [(minute, 0.5 * 1.5**minute) for minute in range(20)]
np.savetxt("log.csv", log, fmt="%g", delimiter=",", header="minute,lux", comments="")
