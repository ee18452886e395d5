// The C side of src/lib.rs. `cargo xtask` appends a header and a PROBE for each spec.

#include <stdint.h>

#define PLAIN_PROBE(name, prefix, code_t)                                        \
    code_t c_##name##_from_f32(float value) { return prefix##_from_f32(value); } \
    float c_##name##_to_f32(code_t code) { return prefix##_to_f32(code); }

#define PROBE(name, prefix, code_t)                                              \
    PLAIN_PROBE(name, prefix, code_t)                                            \
    code_t c_##name##_from_fixed(int32_t value, uint32_t bits) {                 \
        return prefix##_from_fixed(value, bits);                                 \
    }                                                                            \
    int32_t c_##name##_to_fixed(code_t code, uint32_t bits) {                    \
        return prefix##_to_fixed(code, bits);                                    \
    }

// Faults that the inspection has to find.

uint32_t c_planted_branch(uint32_t value, const volatile uint32_t *port) {
    uint32_t sum = 0;
    while (value-- > 7) sum += *port;
    return sum;
}

uint8_t c_planted_panic(const uint8_t table[7], uint32_t index) {
    if (index >= 7) __builtin_trap();
    return table[index];
}

float c_planted_float(float value) { return value * 0.3f; }
