//--- file
${banner}
//
// A self-test. Build it with the architecture and the flags of your own code, and run it:
//
//     ${build} && ./a.out
//
// It prints the first mismatches, and exits with 1 if there is any. `--quick` tries the edges and a
// sample instead of all 2^32 inputs, and then its speeds mean nothing.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

${sources}
${expected}
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MISMATCHES_SHOWN 4u

static void show_mismatch(const char *name, unsigned long input, unsigned long actual, unsigned long expected) {
    printf("MISMATCH in %s: 0x%lX gave 0x%lX, not 0x%lX\n", name, input, actual, expected);
}

static bool wants_quick(int argc, char **argv) {
    if (argc > 2 || (argc == 2 && strcmp(argv[1], "--quick") != 0)) {
        fprintf(stderr, "usage: %s [--quick]\n", argv[0]);
        exit(2);
    }
    return argc == 2;
}

${program}
//--- table
// The golden table: the f32 bits of each code, and the rows of f32 bit patterns that share a code.
static const ${word} CODE_VALUES[] = {
${values}};
static const ${word} ROW_STARTS[] = {
${starts}};
static const ${word} ROW_CODES[] = {
${codes}};
//--- samples
// Blocks as the reference has them: f32 bits, scales, elements, and the f32 bits that those decode to.
#define TENSOR_SCALE ${tensor_scale}f
static const ${word} SAMPLE_VALUES[] = {
${values}};
static const unsigned char SAMPLE_SCALES[] = {
${scales}};
static const unsigned char SAMPLE_ELEMENTS[] = {
${elements}};
static const ${word} SAMPLE_DECODED[] = {
${decoded}};
