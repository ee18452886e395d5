"""Reads frames, one a line as `[1, 2, 3]`, and prints each reading in lux."""

import json
import sys

from light import light_read, light_to_f32

BITS = 9

for line in sys.stdin:
    frame = bytes(json.loads(line))
    for index in range(len(frame) * 8 // BITS):
        print(light_to_f32(light_read(frame, index * BITS)))
