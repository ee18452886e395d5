// Enough of CUDA and HIP to run a kernel on the host, one thread after another.
#pragma once

#define __host__
#define __device__
#define __global__
#define __forceinline__ inline

struct Index {
    unsigned x;
};
static Index threadIdx, blockIdx, blockDim, gridDim;

template <class In, class Out>
static void launch(void (*kernel)(const In *, Out *, unsigned long long), unsigned blocks,
                   unsigned threads, const In *input, Out *output, unsigned long long count) {
    gridDim.x = blocks;
    blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)
        for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++) kernel(input, output, count);
}
