"""Saves the model's f32 tensors as matrices, for interpreters that have only NumPy."""

import sys

import numpy as np

from model import load

if __name__ == "__main__":
    np.savez(sys.argv[1], *map(np.atleast_2d, load()))
