/* The generated stochastic encoder of a spec named Subject, as `stochastic.py` calls it. */

#include <stddef.h>

#include "subject.h"

void encode(const uint32_t *bits, const uint32_t *randoms, uint32_t *codes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        codes[i] = subject_encode_stochastic(bits[i], randoms[i]);
    }
}
