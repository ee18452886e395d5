/* Wraps each generated function as an Entry. */
#include "driver.h"

#define SCALAR(name, In, Out)                                               \
    static void run_##name(Call call) {                                     \
        Out (*const convert)(In) = name;                                    \
        for (size_t i = 0; i < call.count; i++)                             \
            ((Out *)call.output)[i] = convert(((const In *)call.input)[i]); \
    }
#define KERNEL(name, In, Out)                                               \
    static void run_##name(Call call) {                                     \
        launch(name, call.blocks, call.threads, (const In *)call.input,     \
               (Out *)call.output, call.count);                             \
    }
#include "entries.inc"
#undef SCALAR
#undef KERNEL

#define SCALAR(name, In, Out) {#name, run_##name},
#define KERNEL SCALAR
const Entry entries[] = {
#include "entries.inc"
    {NULL, NULL},
};
