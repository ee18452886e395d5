"""Writes the small files that stand for the reader's own in the manual's commands."""

import numpy as np
from safetensors.numpy import save_file

weights = np.random.default_rng(0).standard_normal((4, 32), dtype=np.float32)
save_file({"layer.weight": weights, "norm.weight": weights[0]}, "model.safetensors")
np.save("taps.npy", weights)
log = [(minute, 0.5 * 1.5**minute) for minute in range(20)]
np.savetxt("log.csv", log, fmt="%g", delimiter=",", header="minute,lux", comments="")
