// Launches kernels as standard input asks; src/kernels/host.rs describes the exchange.
#include "shim.h"

#include "formats.inc"

#include <stdio.h>
#include <string.h>

#include <type_traits>
#include <utility>

// A buffer ends where its allocation does, so that ASan sees one byte too many.
struct Argument {
    char *allocation, *bytes;
    size_t size;
    int is_output;
};

template <class T> static T pass(const Argument &argument) {
    if constexpr (std::is_pointer_v<T>) {
        return (T)argument.bytes;
    } else {
        T value;
        assert(argument.size == sizeof value);
        memcpy(&value, argument.bytes, sizeof value);
        return value;
    }
}

template <class... Parameters, size_t... I>
static void call(void (*kernel)(Parameters...), const Argument *arguments, std::index_sequence<I...>) {
    kernel(pass<Parameters>(arguments[I])...);
}

template <class... Parameters>
static void call(void (*kernel)(Parameters...), const Argument *arguments, size_t count) {
    assert(count == sizeof...(Parameters));
    call(kernel, arguments, std::index_sequence_for<Parameters...>());
}

static const struct Entry {
    const char *name;
    void (*call)(const Argument *arguments, size_t count);
} entries[] = {
#define ENTRY(name) {#name, [](const Argument *arguments, size_t count) { call(name, arguments, count); }},
#include "entries.inc"
    {nullptr, nullptr},
};

static Argument receive() {
    char line[64];
    size_t misalignment = 0;
    Argument argument = {};
    const bool has_line = fgets(line, sizeof line, stdin);
    assert(has_line && sscanf(line, "%zu %zu %d", &argument.size, &misalignment, &argument.is_output) == 3);
    argument.allocation = (char *)malloc(misalignment + argument.size);
    argument.bytes = argument.allocation + misalignment;
    const size_t received = fread(argument.bytes, 1, argument.size, stdin);
    assert(received == argument.size);
    return argument;
}

int main() {
    char line[256], name[256];
    while (fgets(line, sizeof line, stdin)) {
        Grid grid = {};
        int cooperates = 0;
        size_t count = 0;
        Argument arguments[8];
        const int fields = sscanf(line, "%s %u %u %d %zu", name, &grid.blocks, &grid.threads, &cooperates, &count);
        assert(fields == 5 && count <= 8);
        const Entry *entry = entries;
        while (entry->name && strcmp(entry->name, name) != 0) entry++;
        assert(entry->name);

        for (size_t i = 0; i < count; i++) arguments[i] = receive();
        grid.has_warps = cooperates && grid.threads > 1;
        grid.run([&] { entry->call(arguments, count); });
        for (size_t i = 0; i < count; i++) {
            if (arguments[i].is_output) fwrite(arguments[i].bytes, 1, arguments[i].size, stdout);
            free(arguments[i].allocation);
        }
        fflush(stdout);
    }
}
