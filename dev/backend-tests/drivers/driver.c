/* Answers calls on standard input; src/runner/process.rs describes the exchange. */
#define _POSIX_C_SOURCE 200809L
#include "driver.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static void *receive(size_t size) {
    void *buffer = malloc(size);
    size_t received = fread(buffer, 1, size, stdin);
    assert(received == size);
    return buffer;
}

int main(void) {
    char line[256], name[256];
    while (fgets(line, sizeof line, stdin)) {
        Call call;
        size_t input_size, output_size;
        int fields = sscanf(line, "%s %zu %u %u %zu %zu", name, &call.count, &call.blocks,
                            &call.threads, &input_size, &output_size);
        assert(fields == 6);
        const Entry *entry = entries;
        while (entry->name && strcmp(entry->name, name) != 0) entry++;
        assert(entry->name);

        void *input = receive(input_size);
        call.input = input;
        call.output = receive(output_size);
        uint64_t start = nanoseconds();
        entry->run(call);
        uint64_t elapsed = nanoseconds() - start;

        fwrite(call.output, 1, output_size, stdout);
        fwrite(&elapsed, sizeof elapsed, 1, stdout);
        fflush(stdout);
        free(input);
        free(call.output);
    }
    return 0;
}
