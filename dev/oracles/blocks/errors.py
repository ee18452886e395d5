"""The error of each preset and rule on real weights, as the manual's tables."""

import numpy as np

from blocks.ours import MX_FLOATS, RULES, Format
from golden import Floats


def relative_error(format_: Format, matrices: list[Floats]) -> str:
    """The root mean square of the error, over that of the weights."""
    noise = sum(np.square(format_.quantize(m).values - m, dtype=np.float64).sum() for m in matrices)
    signal = sum(np.square(m, dtype=np.float64).sum() for m in matrices)
    return f"{np.sqrt(noise / signal):.2%}"


def report(driver: str, weights: list[Floats]) -> None:
    matrices = [matrix for matrix in weights if len(matrix) > 1]
    print(f"{sum(matrix.size for matrix in matrices):,} weights in {len(matrices)} matrices\n")
    rules = [*RULES, "search"]
    print("| Preset |", " | ".join(f"`{rule}`" for rule in rules), "|\n|---|---|---|---|---|---|")
    # Rows are whole blocks, so the matrices can go as one.
    blocks = [np.concatenate([matrix.reshape(-1, 128) for matrix in matrices])]
    for preset in ["mxint8", *MX_FLOATS]:
        cells = [relative_error(Format(driver, preset, rule), blocks) for rule in rules]
        print(f"| `{preset}` |", " | ".join(cells), "|")
    print("\n| Preset | Error |\n|---|---|")
    for preset in ["fp8_tensor", "fp8_row", "fp8_tile", "nvfp4"]:
        print(f"| `{preset}` | {relative_error(Format(driver, preset), matrices)} |")
    for rule in ["nvidia", "search"]:
        error = relative_error(Format(driver, "nvfp4", rule), matrices)
        print(f"| `nvfp4` with the rule `{rule}` | {error} |")
