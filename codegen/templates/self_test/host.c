//--- host
#include <time.h>

#define BATCH 4096u

static unsigned long long mismatches;

static void expect(const char *name, uint32_t input, uint32_t actual, uint32_t expected) {
    if (actual != expected && mismatches++ < MISMATCHES_SHOWN) {
        show_mismatch(name, input, actual, expected);
    }
}

${checks}
// Called through pointers that the compiler cannot see through, so that it drops no work.
typedef void Pass(const float *values, void *output);
static void copy(const float *values, void *output) { memcpy(output, values, BATCH * sizeof *values); }

// Gigabytes read and written a second.
static double bandwidth(Pass *volatile pass, double output_bits, unsigned repeats) {
    static float values[BATCH];
    static uint32_t output[BATCH];
    for (unsigned i = 0; i < BATCH; i++) values[i] = (float)(i * 7919u % 4001u) / 1000.0f - 2.0f;
    const clock_t start = clock();
    for (unsigned i = 0; i < repeats; i++) pass(values, output);
    const double seconds = (double)(clock() - start + 1) / CLOCKS_PER_SEC;
    return (32.0 + output_bits) / 8.0 * BATCH * repeats / seconds / 1e9;
}

int main(int argc, char **argv) {
    const bool is_quick = wants_quick(argc, argv);
    const unsigned repeats = is_quick ? 10u : 20000u;
    check(is_quick);
    printf("encode: %.2f GB/s, in cache on one core; a copy: %.2f GB/s\n",
           bandwidth(encode, ENCODED_BITS, repeats), bandwidth(copy, 32.0, repeats));
    if (mismatches > 0) {
        printf("FAILED: %llu mismatches\n", mismatches);
        return 1;
    }
    printf("PASSED\n");
    return 0;
}
//--- host_elements
#define ENCODED_BITS (8.0 * sizeof(${code}))

static void encode(const float *values, void *output) {
    for (unsigned i = 0; i < BATCH; i++) ((${code} *)output)[i] = ${prefix}_from_f32(values[i]);
}

static void check(bool is_quick) {
    for (uint32_t code = 0; code < LENGTH(CODE_VALUES); code++) {
        expect("decode", code, ${prefix}_decode((${code})code), CODE_VALUES[code]);
    }
    for (size_t row = 0; row < LENGTH(ROW_STARTS); row++) {
        const uint32_t last = row + 1 < LENGTH(ROW_STARTS) ? ROW_STARTS[row + 1] - 1u : UINT32_MAX;
        const uint32_t step = is_quick ? (last - ROW_STARTS[row]) / 16u + 1u : 1u;
        for (uint64_t bits = ROW_STARTS[row]; bits < last; bits += step) {
            expect("encode", (uint32_t)bits, ${prefix}_encode((uint32_t)bits), ROW_CODES[row]);
        }
        expect("encode", last, ${prefix}_encode(last), ROW_CODES[row]);
    }
    printf("tried all %lu codes, and %s\n", (unsigned long)LENGTH(CODE_VALUES),
           is_quick ? "a sample of each row" : "all 2^32 inputs");
}
//--- host_blocks
#define ENCODED_BITS (${bits}.0 + 8.0 / ${run})

static void encode(const float *values, void *output) {
    ${prefix}_quantize(values, (uint8_t *)output, (uint8_t *)output + BATCH, BATCH${tensor_argument});
}

static void check(bool is_quick) {
    static float values[LENGTH(SAMPLE_VALUES)];
    static uint8_t scales[LENGTH(SAMPLE_SCALES)], elements[LENGTH(SAMPLE_ELEMENTS)];
    (void)is_quick;
    memcpy(values, SAMPLE_VALUES, sizeof values);
    ${prefix}_quantize(values, scales, elements, LENGTH(values)${tensor_argument});
    for (uint32_t i = 0; i < LENGTH(scales); i++) expect("the scales, at", i, scales[i], SAMPLE_SCALES[i]);
    for (uint32_t i = 0; i < LENGTH(elements); i++) expect("the elements, at", i, elements[i], SAMPLE_ELEMENTS[i]);
    ${prefix}_dequantize(SAMPLE_SCALES, SAMPLE_ELEMENTS, values, LENGTH(values)${tensor_argument});
    for (uint32_t i = 0; i < LENGTH(values); i++) {
        expect("the decoded values, at", i, picofloat_c_bits(values[i]), SAMPLE_DECODED[i]);
    }
    printf("tried the reference's %lu blocks\n", (unsigned long)LENGTH(scales));
}
