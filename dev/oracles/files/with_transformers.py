"""Loads the folders that the CLI writes in transformers: `with_transformers.py CLI MODEL`."""

import itertools
import math
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from files.cli import Cli, run_checks

MODEL = Path(sys.argv[2])
TEXT = (
    "The lighthouse stood at the end of a long stone pier, and every evening the keeper climbed "
    "its stairs to light the lamp. Ships that passed in the night could see the beam from many "
    "miles away, and their captains knew that the rocks were near. In winter the storms were so "
    "strong that the waves broke over the top of the pier, and the keeper could not go home for "
    "days. He kept a supply of bread, cheese and tea in a small room under the lamp, and he passed "
    "the time by reading books and writing letters to his daughter, who lived in the city."
)
# How far each format's loss may be above that of bf16.
ALLOWED = {
    **dict.fromkeys(["fp8_tensor", "fp8_row", "fp8_tile", "mxfp8", "mxfp6_e2m3"], 0.1),
    **dict.fromkeys(["nvfp4", "mxfp4"], 0.6),
}
# Those whose scales `--rule search` can choose.
SEARCHED = ["mxfp8", "mxfp6_e2m3", "nvfp4", "mxfp4"]
# Between two loads of the same codes, which round to bf16 at different steps.
SAME_LOSS, SAME_LOGITS = 0.02, 0.03

SMALL = {"vocab_size": 384, "num_hidden_layers": 2, "num_attention_heads": 2}
DECODER = {**SMALL, "hidden_size": 128, "intermediate_size": 256, "num_key_value_heads": 2}
EXPERTS = {**DECODER, "num_experts_per_tok": 2}
# A vision tower whose `fc2` is not whole blocks, as in the real Gemma 3.
TOWER = {**SMALL, "hidden_size": 128, "intermediate_size": 136, "image_size": 32, "patch_size": 8}
WHISPER = {"d_model": 128, "encoder_attention_heads": 2, "decoder_attention_heads": 2}
ARCHITECTURES: dict[str, tuple[str, dict[str, Any]]] = {
    "llama": ("CausalLM", DECODER),
    "qwen2": ("CausalLM", {**DECODER, "intermediate_size": 200}),
    "phi3": ("CausalLM", {**DECODER, "pad_token_id": 0, "eos_token_id": 1}),
    "gpt_neox": ("CausalLM", DECODER),
    "mixtral": ("CausalLM", {**EXPERTS, "num_local_experts": 2}),
    "qwen3_moe": ("CausalLM", {**EXPERTS, "num_experts": 2, "moe_intermediate_size": 128}),
    "gemma3": (
        "ImageTextToText",
        {"text_config": DECODER, "vision_config": TOWER, "mm_tokens_per_image": 4},
    ),
    "bert": ("MaskedLM", DECODER),
    "t5": ("Seq2SeqLM", {"vocab_size": 384, "d_model": 128, "d_ff": 256, "num_layers": 2}),
    "whisper": ("SpeechSeq2Seq", {**WHISPER, "max_source_positions": 8}),
}
# What transformers gets wrong, and `encode` warns of.
KNOWN_FAULTS = {
    *itertools.product(["mixtral", "qwen3_moe"], ["nvfp4", "mxfp8"]),
    *itertools.product(["t5"], ["nvfp4", "mxfp4", "mxfp6_e2m3"]),
    ("llama", "nvfp4 --include embed_tokens"),
}
WITH_OPTIONS = {
    "llama": [
        "nvfp4 --include lm_head",
        "nvfp4 --include embed_tokens",
        "mxfp8 --include embed_tokens",
        "fp8_tile --include lm_head",
        "fp8_tile --keep layers.0.",
        "mxfp4 --keep down_proj",
    ],
    "gemma3": ["mxfp8 --include vision_tower", "nvfp4 --keep layers.1.mlp"],
}


def load(folder: Path, loader: Any = AutoModelForCausalLM) -> Any:
    """A model that has every weight from the folder, and has left none."""
    model, report = loader.from_pretrained(folder, dtype=torch.bfloat16, output_loading_info=True)
    if any(report.values()):
        sys.exit(f"{folder.name} did not load cleanly: {report}")
    return model


def loss(folder: Path) -> float:
    tokens = AutoTokenizer.from_pretrained(folder)(TEXT, return_tensors="pt").input_ids
    return float(load(folder)(tokens, labels=tokens).loss)


def losses(cli: Cli) -> None:
    """SmolLM2 loads in each format, and has the same loss when it is decoded to a plain model"""
    plain = loss(MODEL)
    print(f"{'format':<12}{'layout':<20}{'MB':>5}{'loss':>7}{'decoded':>9}{'search':>8}")
    print(f"{'bf16':<32}{(MODEL / 'model.safetensors').stat().st_size / 1e6:5.0f}{plain:7.2f}")
    for format, allowed in ALLOWED.items():
        report = cli.run("encode", format, MODEL, "-o", format)
        quantised = loss(cli.folder / format)
        decoded = loss(cli.decode(cli.folder / format, "--dtype", "bf16", name=f"{format}-plain"))
        size = (cli.folder / format / "model.safetensors").stat().st_size / 1e6
        row = f"{format:<12}{report['layout']:<20}{size:5.0f}{quantised:7.2f}{decoded:9.2f}"
        if format in SEARCHED:
            cli.run("encode", format, MODEL, "-o", f"{format}-search", "--rule", "search")
            searched = loss(cli.folder / f"{format}-search")
            row += f"{searched:8.2f}"
            if not searched < plain + allowed:
                sys.exit(f"the loss in {format} with `search` is wrong")
        print(row)
        if not (quantised < plain + allowed and abs(quantised - decoded) < SAME_LOSS):
            sys.exit(f"the loss in {format} is wrong")

    file = cli.folder / "nvfp4/model.safetensors"
    tensors = load_file(file)
    for layer in range(30):
        for group in (["self_attn.q", "self_attn.k", "self_attn.v"], ["mlp.gate", "mlp.up"]):
            names = [f"model.layers.{layer}.{part}_proj.weight_global_scale" for part in group]
            assert len({float(tensors[name]) for name in names}) == 1
    tensors = {name: 1 / one if "global" in name else one.clone() for name, one in tensors.items()}
    save_file(tensors, file, {"format": "pt"})
    if loss(file.parent) < plain + ALLOWED["nvfp4"]:
        sys.exit("a planted fault was missed")


def logits(model: Any) -> torch.Tensor:
    tokens = torch.arange(3, 19)[None]
    inputs = {"decoder_input_ids": tokens} if model.config.is_encoder_decoder else {}
    if model.main_input_name == "input_features":
        inputs["input_features"] = torch.linspace(-1, 1, 80 * 16).reshape(1, 80, 16).bfloat16()
    else:
        inputs["input_ids"] = tokens
    return model(**inputs).logits.float()


def check_logits(cli: Cli, kind: str, loader: Any, case: str) -> None:
    """The quantised folder gives the logits of its decoded values."""
    format, *options = case.split()
    folder = cli.folder / f"{kind} {case}"
    notes = cli.run("encode", format, kind, "-o", folder, *options)["notes"]
    expected = logits(load(cli.decode(folder, name=f"{folder.name} plain"), loader))
    is_known = (kind, case) in KNOWN_FAULTS
    try:
        distance = float((logits(load(folder, loader)) - expected).norm() / expected.norm())
    except (AttributeError, RuntimeError):
        if not is_known:
            raise
        distance = math.inf
    is_warned = any("transformers 5" in note for note in notes)
    if (distance < SAME_LOGITS) == is_known or is_warned != is_known:
        sys.exit(f"{folder.name}: the logits differ by {distance:.1%}, with the notes {notes}")


def architectures(cli: Cli) -> None:
    """small models of ten architectures, in shards, load in each format as their decoded values"""
    for kind, (task, sizes) in ARCHITECTURES.items():
        loader, source = getattr(transformers, f"AutoModelFor{task}"), cli.folder / kind
        torch.manual_seed(0)
        model = loader.from_config(AutoConfig.for_model(kind, **sizes), dtype=torch.bfloat16)
        model.save_pretrained(source, max_shard_size="300KB")
        for case in [*ALLOWED, *WITH_OPTIONS.get(kind, [])]:
            check_logits(cli, kind, loader, case)


if __name__ == "__main__":
    transformers.logging.disable_progress_bar()
    torch.set_grad_enabled(False)
    run_checks(architectures, losses)
