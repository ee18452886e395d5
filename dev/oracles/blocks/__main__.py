"""Holds the block formats to one oracle, or prints their errors on real weights."""

import argparse
import importlib
import sys

import numpy as np

from blocks import errors
from blocks.judge import Judge
from golden import MismatchError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver")
    parser.add_argument("task", choices=["gfloat", "torchao", "ggml", "errors"])
    parser.add_argument("--weights", help="what weights.py saved")
    parser.add_argument("--library", help="ggml's base library")
    args = parser.parse_args()
    weights = list(np.load(args.weights).values()) if args.weights else []
    if args.task == "errors":
        errors.report(args.driver, weights)
        return

    # Each oracle is installed for its own interpreter only.
    oracle, judge = importlib.import_module(f"blocks.{args.task}_blocks"), Judge()
    try:
        with np.errstate(all="ignore"):
            oracle.check(judge, args.driver, weights, args.library)
        judge.close(args.task)
    except MismatchError as error:
        sys.exit(f"{args.task}: {error}")


if __name__ == "__main__":
    main()
