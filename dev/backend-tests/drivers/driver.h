/* What the driver's two translation units share. They compile as C99 and as C++. */
#ifndef DRIVER_H
#define DRIVER_H

/* First, so that it must stand alone; and in both units, so that it must link twice. */
#include "formats.inc"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const void *input;
    void *output;
    size_t count;
    unsigned blocks, threads;
} Call;

typedef struct {
    const char *name;
    void (*run)(Call call);
} Entry;

/* Ends with a null name. */
extern const Entry entries[];

#endif
