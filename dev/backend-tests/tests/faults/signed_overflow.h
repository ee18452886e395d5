/* Undefined behaviour that leaves every answer right, so that only UBSan can see it. */
static inline uint32_t overflowing_decode(uint8_t code) {
    volatile int sum = INT32_MAX;
    sum += code;
    return e4m3_decode(code);
}
#define e4m3_decode overflowing_decode
