/* Wraps each generated function as an Entry. */
#include "driver.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Each argument starts a word of its own. */
#define ARGUMENT(Type, index) *(const Type *)(words + index)

#define SCALAR(name, Out, arity, parameters, arguments)                     \
    static void run_##name(Call call) {                                     \
        Out(*const convert) parameters = name;                              \
        const uint32_t *words = (const uint32_t *)call.input;               \
        for (size_t i = 0; i < call.count; i++, words += arity)             \
            ((Out *)call.output)[i] = convert arguments;                    \
    }
#define KERNEL(name, In, Out)                                               \
    static void run_##name(Call call) {                                     \
        Grid{call.blocks, call.threads}.run(                                \
            [&] { name((const In *)call.input, (Out *)call.output, call.count); }); \
    }
/* The frame ends where its allocation does, so that ASan sees a byte too many. */
#define READER(name, Code)                                                  \
    static void run_##name(Call call) {                                     \
        const uint32_t *words = (const uint32_t *)call.input;               \
        for (size_t i = 0; i < call.count; i++, words += 4) {               \
            uint8_t *frame = (uint8_t *)malloc(words[2]);                   \
            Code code = 0xA5;                                               \
            memcpy(frame, words, words[2]);                                 \
            bool fits = name(frame, words[2], (size_t)(int32_t)words[3], &code); \
            assert(fits || code == 0xA5);                                   \
            ((uint32_t *)call.output)[i] = fits ? code : UINT32_MAX;        \
            free(frame);                                                    \
        }                                                                   \
    }
#include "entries.inc"
#undef SCALAR
#undef KERNEL
#undef READER

#define SCALAR(name, ...) {#name, run_##name},
#define KERNEL SCALAR
#define READER SCALAR
const Entry entries[] = {
#include "entries.inc"
    {NULL, NULL},
};
