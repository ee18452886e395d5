// Enough of CUDA and HIP to run a kernel on the host, one thread after another.
#pragma once

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __host__
#define __device__
#define __global__
#define __forceinline__ inline

struct Index {
    unsigned x;
};
static Index threadIdx, blockIdx, blockDim, gridDim;

// 32 threads as fibers. At a shuffle each leaves its value and lets the next one run.
static struct Warp {
    static constexpr unsigned LANES = 32, STACK_BYTES = 1 << 15;
    struct Lane {
        ucontext_t context;
        unsigned shuffles, values[2];
        bool is_done;
        alignas(16) char stack[STACK_BYTES];
    } lanes[LANES];
    ucontext_t scheduler;
    void (*thread)(const void *);
    const void *argument;

    Lane &current() { return lanes[threadIdx.x % LANES]; }
} warp;

template <class T> static T __shfl_xor(T value, int distance) {
    static_assert(sizeof value == sizeof(unsigned));
    assert(warp.thread && "this launch has no warps");
    Warp::Lane &own = warp.current(), &other = warp.lanes[(threadIdx.x ^ (unsigned)distance) % Warp::LANES];
    const unsigned turn = own.shuffles++;
    memcpy(&own.values[turn % 2], &value, sizeof value);
    swapcontext(&own.context, &warp.scheduler);
    memcpy(&value, &other.values[turn % 2], sizeof value);
    return value;
}

template <class T> static T __shfl_xor_sync(unsigned mask, T value, int distance) {
    assert(mask == ~0u);
    return __shfl_xor(value, distance);
}

template <class T> static T atomicMax(T *place, T value) {
    const T old = *place;
    *place = old > value ? old : value;
    return old;
}

static inline void start(Warp::Lane &lane) {
    lane.shuffles = 0;
    lane.is_done = false;
    getcontext(&lane.context);
    lane.context.uc_stack = {lane.stack, 0, sizeof lane.stack};
    lane.context.uc_link = &warp.scheduler;
    makecontext(&lane.context, [] { warp.thread(warp.argument), warp.current().is_done = true; }, 0);
}

static inline void run_warp(unsigned first) {
    for (Warp::Lane &lane : warp.lanes) start(lane);
    while (!warp.lanes[0].is_done) {
        for (threadIdx.x = first; threadIdx.x < first + Warp::LANES; threadIdx.x++) {
            swapcontext(&warp.scheduler, &warp.current().context);
            assert(warp.current().is_done == warp.lanes[0].is_done && "a warp diverged at a shuffle");
        }
    }
}

struct Grid {
    unsigned blocks, threads;
    // Whether its threads may shuffle. That is slow.
    bool has_warps = false;
    // The block that runs after block 0. Those between are skipped.
    unsigned second_block = 1;

    template <class Thread> void run(const Thread &thread) const {
        assert(!has_warps || threads % Warp::LANES == 0);
        gridDim.x = blocks;
        blockDim.x = threads;
        warp.argument = &thread;
        warp.thread = has_warps ? +[](const void *body) { (*(const Thread *)body)(); } : nullptr;
        for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x = blockIdx.x ? blockIdx.x + 1 : second_block) {
            for (unsigned next = 0; next < threads; next += has_warps ? Warp::LANES : 1) {
                threadIdx.x = next;
                has_warps ? run_warp(next) : thread();
            }
        }
    }
};
