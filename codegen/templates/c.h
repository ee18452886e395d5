//--- elements
${banner}
//
// Integers only. Encode and decode have no branch: their choices are masks, which need `>>` to keep
// a signed value's sign. Names with `_impl_` are private.

#ifndef PICOFLOAT_${PREFIX}_${digest}_H
#define PICOFLOAT_${PREFIX}_${digest}_H

${helpers}
${functions}

// Reads the code that starts `bit_offset` bits into a little-endian bit stream of `length` bytes.
// If the frame is too short, returns false and leaves `*code` alone.
static inline bool ${prefix}_read(
    const uint8_t *frame, size_t length, size_t bit_offset, ${code} *code) {
    const size_t code_bits = ${bits}u, first = bit_offset / 8u, skipped = bit_offset % 8u;
    const size_t count = (skipped + code_bits + 7u) / 8u;
    uint32_t window = 0u;
    if (first > length || count > length - first) {
        return false;
    }
    for (size_t i = 0u; i < count; i++) {
        window |= (uint32_t)frame[first + i] << (8u * i);
    }
    *code = (${code})((window >> skipped) & ((UINT32_C(1) << code_bits) - 1u));
    return true;
}

#endif
//--- blocks
${banner}
//
// The conversions use integers only. Names with `_impl_` are private.
//
// Each ${run} values share a scale, and the last block may be short. The elements are a
// little-endian bit stream, so `count` values take (count * ${bits} + 7) / 8 bytes.

#ifndef PICOFLOAT_${PREFIX}_${digest}_H
#define PICOFLOAT_${PREFIX}_${digest}_H

${helpers}
${functions}

// The element at `index` in a row.
static inline ${code} ${prefix}_impl_read(const uint8_t *row, size_t index) {
    const size_t code_bits = ${bits}u, first = index % 8u * code_bits;
    const uint8_t *bytes = row + index / 8u * code_bits;
    uint32_t window = 0u;
    for (size_t i = first / 8u; 8u * i < first + code_bits; i++) {
        window |= (uint32_t)bytes[i] << (8u * (i - first / 8u));
    }
    return (${code})((window >> (first % 8u)) & ((UINT32_C(1) << code_bits) - 1u));
}

// Quantises one row, or a matrix whose rows are whole blocks.
static inline void ${prefix}_quantize(
    const float *values, uint8_t *scales, uint8_t *elements, size_t count${tensor_parameter}) {
    const size_t block_length = ${run}u;
    const uint32_t code_bits = ${bits}u;
    uint32_t pending = 0u, pending_bits = 0u;
    while (count > 0u) {
        const size_t length = count < block_length ? count : block_length;
        uint32_t amax = 0u;
        for (size_t i = 0u; i < length; i++) {
            amax = picofloat_c_max(amax, picofloat_c_bits(values[i]) & 0x7FFFFFFFu);
        }
        *scales = ${prefix}_scale(amax${tensor_argument});
        const uint32_t reciprocal = ${prefix}_reciprocal(*scales++${tensor_argument});
        for (size_t i = 0u; i < length; i++) {
            pending |= (uint32_t)${prefix}_encode(picofloat_c_bits(*values++), reciprocal) << pending_bits;
            for (pending_bits += code_bits; pending_bits >= 8u; pending_bits -= 8u, pending >>= 8u) {
                *elements++ = (uint8_t)pending;
            }
        }
        count -= length;
    }
    if (pending_bits > 0u) {
        *elements = (uint8_t)pending;
    }
}

// Dequantises one row, or a matrix whose rows are whole blocks.
static inline void ${prefix}_dequantize(
    const uint8_t *scales, const uint8_t *elements, float *values, size_t count${tensor_parameter}) {
    const size_t block_length = ${run}u;
    uint32_t factor = 0u;
    for (size_t i = 0u; i < count; i++) {
        if (i % block_length == 0u) {
            factor = ${prefix}_factor(*scales++${tensor_argument});
        }
        values[i] = picofloat_c_float(${prefix}_decode(${prefix}_impl_read(elements, i), factor));
    }
}

// Multiplies a quantised matrix by a vector, in floats. Each row starts on a byte and on a block.
static inline void ${prefix}_matvec(
    const uint8_t *scales, const uint8_t *elements, const float *vector, float *product,
    size_t rows, size_t columns${tensor_parameter}) {
    const size_t block_length = ${run}u, code_bits = ${bits}u;
    for (size_t row = 0u; row < rows; row++) {
        float total = 0.0f;
        for (size_t first = 0u; first < columns; first += block_length) {
            float sum = 0.0f;
            for (size_t i = first; i < columns && i < first + block_length; i++) {
                sum += picofloat_c_float(${prefix}_impl_value(${prefix}_impl_read(elements, i))) * vector[i];
            }
            total += sum * picofloat_c_float(${prefix}_factor(*scales++${tensor_argument}));
        }
        product[row] = total;
        elements += columns / 8u * code_bits + (columns % 8u * code_bits + 7u) / 8u;
    }
}

#endif
//--- helpers
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Shared by every format in the translation unit.
#ifndef PICOFLOAT_HELPERS
#define PICOFLOAT_HELPERS
union picofloat_c_f32 { float value; uint32_t bits; };

static inline uint32_t picofloat_c_bits(float value) {
    union picofloat_c_f32 f32;
    f32.value = value;
    return f32.bits;
}

static inline float picofloat_c_float(uint32_t bits) {
    union picofloat_c_f32 f32;
    f32.bits = bits;
    return f32.value;
}

static inline uint32_t picofloat_c_min(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint32_t picofloat_c_max(uint32_t a, uint32_t b) { return a > b ? a : b; }
#endif

// A helper costs no call, even where the compiler optimises for size or not at all.
#ifndef PICOFLOAT_C_HELPER
#ifdef __GNUC__
#define PICOFLOAT_C_HELPER __attribute__((always_inline)) static inline
#else
#define PICOFLOAT_C_HELPER static inline
#endif
#endif
