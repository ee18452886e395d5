// Prints each table's entry for every byte, then the arrays, as 32-bit words.
#include <inttypes.h>
#include <stdio.h>

#include "generated.inc"

static void print(uint32_t word) { printf("%" PRIu32 "\n", word); }

int main(void) {
    for (unsigned byte = 0; byte < 256; byte++) {
        const uint8_t code = (uint8_t)byte;
        const union { float value; uint32_t bits; } entry = {value_lookup(code)};
        print(silu_lookup(code));
        print(square_lookup(code));
        print((uint32_t)doubled_lookup(code));
        print((uint32_t)small_lookup(code));
        print(zeros_lookup(code));
        print(entry.bits);
    }
#ifdef PLAIN_COUNT
    print(PLAIN_COUNT);
    print(DENSE_COUNT);
    for (size_t i = 0; i < PLAIN_COUNT; i++) print(plain_data[i]);
    for (size_t i = 0; i < sizeof dense_data; i++) print(dense_data[i]);
#endif
    return 0;
}
