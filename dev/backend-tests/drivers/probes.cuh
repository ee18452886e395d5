// Kernels that only call a format's functions on words. A call takes VALUES values and WORDS words.
#ifndef PROBE
#define PROBE(name, VALUES, call, ...)                                                          \
    static void name##_probe(__VA_ARGS__, unsigned long long count) {                           \
        for (auto i = picofloat_thread(); i < count / VALUES; i += picofloat_threads()) call;   \
    }
#define PROBE_ENCODE_WORD(f, VALUES, WORDS)                                                     \
    PROBE(f##_encode_word, VALUES, codes[i] = f##_encode_word(values + i * VALUES),             \
          const float* values, unsigned* codes)
#define PROBE_DECODE_WORD(f, VALUES, WORDS)                                                     \
    PROBE(f##_decode_word, VALUES, f##_decode_word(codes[i], values + i * VALUES),              \
          const unsigned* codes, float* values)
#define PROBE_ENCODE_X32(f, VALUES, WORDS)                                                      \
    PROBE(f##_encode_x32, VALUES, f##_encode_x32(values + i * VALUES, codes + i * WORDS),       \
          const float* values, unsigned* codes)
#define PROBE_DECODE_X32(f, VALUES, WORDS)                                                      \
    PROBE(f##_decode_x32, VALUES, f##_decode_x32(codes + i * WORDS, values + i * VALUES),       \
          const unsigned* codes, float* values)
#endif
