"""Holds the CLI's files to NumPy, ml_dtypes, safetensors, gcc and rustc: `with_numpy.py CLI`."""

import itertools
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors
from safetensors.numpy import save_file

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

DTYPES = {
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    "F8_E4M3FNUZ": "float8_e4m3fnuz",
    "F8_E5M2FNUZ": "float8_e5m2fnuz",
    "F8_E8M0": "float8_e8m0fnu",
    "BF16": "bfloat16",
    "F16": "float16",
    "F32": "float32",
    "I8": "int8",
    "I64": "int64",
}
RANDOM = np.random.default_rng(8)


def weights(*shape: int) -> Array:
    return RANDOM.standard_normal(shape, np.float32).clip(-4, 4)


def save(cli: Cli, tensors: dict[str, Array]) -> Path:
    save_file(tensors, cli.folder / "theirs.safetensors")
    return cli.folder / "theirs.safetensors"


def load(file: Path) -> dict[str, Array]:
    """safetensors checks the file; ml_dtypes gives the bytes their meaning."""
    tensors = {}
    entries = safetensors.deserialize(file.read_bytes())  # type: ignore[no-untyped-call]
    for name, stored in entries:
        dtype = DTYPES.get(stored["dtype"], "uint8")
        data = np.frombuffer(stored["data"], dtype)
        tensors[name] = (nibbles(data) if stored["dtype"] == "F4" else data).reshape(
            stored["shape"]
        )
    return tensors


def elements(cli: Cli) -> None:
    """element formats have ml_dtypes' codes, from f16, bf16 and f32, and decode to its values"""
    floats = {name: weights(3, 5, 6).astype(name) for name in ["float16", "bfloat16", "float32"]}
    source = save(cli, {**floats, "ids": np.arange(5)})
    for format in [*list(DTYPES.values())[:4], "float4_e2m1fn", "float6_e2m3fn", "float8_e3m4"]:
        encoded = cli.encode(format, source)
        stored, decoded = load(encoded), load(cli.decode(encoded))
        for name, values in floats.items():
            expected = values.astype(np.float32).astype(format)
            require_same(format, decoded[name], expected.astype(np.float32))
            if format in DTYPES.values():
                require_same(format, stored[name], expected)
        require_same("ids", decoded["ids"], np.arange(5))
    if is_same(load(cli.decode(plant_fault(encoded)))["float16"], decoded["float16"]):
        sys.exit("a planted fault was missed")


def blocks(cli: Cli) -> None:
    """stored elements times stored scales are what decode gives, and the report is their error"""
    for format, block in BLOCKS.items():
        values = weights(2, 256 if format == "fp8_tile" else 130, 200)
        source = save(cli, {"w": values})
        report = cli.run("encode", format, source, "-o", "blocks.safetensors")
        stored = load(cli.folder / "blocks.safetensors")
        scales = stored["w_scale_inv" if format == "fp8_tile" else "w_scale"].astype(np.float32)
        scales *= stored.get("w_scale_2", 1 / 64 if format == "mxint8" else 1)
        expected = scaled(stored["w"].astype(np.float32), scales, block)
        require_same(format, load(cli.decode(cli.folder / "blocks.safetensors"))["w"], expected)

        error = expected.astype(np.float64) - values
        relative = np.linalg.norm(error) / np.linalg.norm(values)
        figures = [relative, np.abs(error).max(), np.count_nonzero(expected == 0)]
        reported = [report[key] for key in ["rms_relative", "max_absolute", "vanished"]]
        np.testing.assert_allclose(reported, figures, rtol=1e-4)
        np.testing.assert_array_less(relative, 0.13)


def checkpoints(cli: Cli) -> None:
    """FP8 checkpoints with scales of each shape, and gpt-oss's layout, decode to the products"""
    fp8 = weights(300, 260).astype(ml_dtypes.float8_e4m3fn)
    layouts = [
        ("a.weight_scale", (), "float32", BLOCKS["fp8_tensor"]),
        ("a.scale_weight", (1,), "float32", BLOCKS["fp8_tensor"]),
        ("a.weight_scale", (300, 1), "bfloat16", BLOCKS["fp8_row"]),
        ("a.weight_scale", (300,), "float16", BLOCKS["fp8_row"]),
        ("a.weight_scale_inv", (3, 3), "float32", (128, 128)),
        ("a.scale", (3, 3), "float8_e8m0fnu", (128, 128)),
        ("a.weight_scale", (300, 9), "float8_e8m0fnu", (1, 32)),
    ]
    for name, shape, dtype, block in layouts:
        scales = np.array(RANDOM.uniform(0.01, 9, shape)).astype(dtype)
        decoded = load(cli.decode(save(cli, {"a.weight": fp8, name: scales})))
        expected = scaled(fp8.astype(np.float32), scales.astype(np.float32), block)
        require_same(f"{name} of {shape}", decoded.pop("a.weight"), expected)
        np.testing.assert_equal(decoded, {})

    packed = RANDOM.integers(0, 256, (2, 5, 3, 16), np.uint8)
    exponents = RANDOM.integers(100, 150, (2, 5, 3), np.uint8)
    expected = np.ldexp(nibbles(packed), exponents[..., None].astype(np.int32) - 127)
    for joint in "_.":
        source = save(cli, {f"up{joint}blocks": packed, f"up{joint}scales": exponents})
        require_same("gpt-oss", load(cli.decode(source))["up"], expected.reshape(2, 5, 96))


def npy(cli: Cli) -> None:
    """npy files of every type, byte order and axis order come back, and NumPy reads ours"""
    kinds = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
    cases = [(order + kind, (2, 3, 4)) for order, kind in itertools.product("<>", kinds)]
    shapes: list[tuple[int, ...]] = [(), (0,), (3, 0, 2), (7,), (3, 1, 2, 5), (1100, 1030)]
    for index, (dtype, shape) in enumerate([*cases, *(("<f4", shape) for shape in shapes)]):
        values = np.array(RANDOM.integers(0 if "u" in dtype else -99, 99, shape), dtype)
        for ordered in [values, values.copy(order="F")]:
            np.save(cli.folder / "array.npy", ordered)
            encoded = cli.encode("tf32", cli.folder / "array.npy")
            option, wanted = [("f32", np.float32), ("f16", np.float16)][index % 2]
            decoded = np.load(cli.decode(encoded, "--dtype", option, name="back.npy"))
            require_same(f"{dtype} {shape}", decoded, values.astype(wanted))


def npz(cli: Cli) -> None:
    """npz archives, compressed or not, and arrays of ml_dtypes' types give their values"""
    values = RANDOM.integers(-4, 4, (3, 5)).astype(np.float32)
    path = cli.folder / "arrays.npz"
    for dtype in ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float6_e2m3fn", "float4_e2m1fn"]:
        narrow = values.astype(dtype)
        for write in [np.savez, np.savez_compressed]:
            write(path, a=values, b=values.astype(">i2", order="F"), c=narrow, d=narrow.T.copy().T)
            decoded = load(cli.decode(cli.encode("tf32", path, "--format", dtype)))
            for name in "abcd":
                require_same(f"{name} beside {dtype}", decoded[name], values)

    np.savez(path, a=values, labels=np.array(["x"]))
    require_same("a", load(cli.decode(cli.encode("tf32", path, "--tensor", "a")))["a"], values)
    whole = path.read_bytes()
    flipped = whole.replace(values.tobytes(), (-values).tobytes())
    for data, cause in [(whole, '"labels"'), (flipped, "checksum"), (whole[:-30], "truncated")]:
        path.write_bytes(data)
        command = [str(cli.program), "fit", str(path), "--bits", "4"]
        error = subprocess.run(command, capture_output=True, text=True, check=False).stderr
        if cause not in error:
            sys.exit(f"expected an error about {cause}, but got {error!r}")


def arrays(cli: Cli) -> None:
    """arrays compile without a warning under any names, and hold the raw file's bytes"""
    names = ["w", "W", "2", "é", "x */\n#error \\", '"??/', "${count}", "\u202e", "a" * 99]
    source = save(cli, {name: weights(3, 20) for name in names})
    cli.run("encode", "nvfp4", source, "--tensor", "2", "-o", "raw.bin")
    builds = [
        ("arrays.h", "print.c", ["gcc", "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]),
        ("arrays.rs", "print.rs", ["rustc", "--edition=2021", "-Dwarnings"]),
    ]
    for arrays, program, compiler in builds:
        cli.run("encode", "nvfp4", source, "-o", arrays)
        (cli.folder / program).write_text(Path(__file__).with_name(program).read_text())
        subprocess.run([*compiler, program, "-o", "print"], cwd=cli.folder, check=True)
        printed = np.frombuffer(subprocess.check_output(cli.folder / "print"), np.uint8)
        require_same(arrays, printed, np.fromfile(cli.folder / "raw.bin", np.uint8))


if __name__ == "__main__":
    run_checks(elements, blocks, checkpoints, npy, npz, arrays)
