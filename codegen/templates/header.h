${banner}
//
// Integers only, with no branch: choices are masks, which need `>>` to keep a signed value's sign.

#ifndef PICOFLOAT_${PREFIX}_H
#define PICOFLOAT_${PREFIX}_H

#include <stdint.h>

${functions}

// The code of a value.
static inline ${code} ${prefix}_from_f32(float value) {
    union { float value; uint32_t bits; } f32;
    f32.value = value;
    return ${prefix}_encode(f32.bits);
}

// The value of a code.
static inline float ${prefix}_to_f32(${code} code) {
    union { float value; uint32_t bits; } f32;
    f32.bits = ${prefix}_decode(code);
    return f32.value;
}

#endif
