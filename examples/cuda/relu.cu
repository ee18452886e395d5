// A kernel that stores its results as FP8. From the root of the checkout:
//
//   nvcc -std=c++17 -arch=native -I generated examples/cuda/relu.cu -o relu && ./relu

#include <stdio.h>
#include <stdlib.h>

#include "e4m3.cuh"

__global__ void relu_to_fp8(const float *values, unsigned char *codes, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) codes[i] = e4m3_from_f32(values[i] > 0.0f ? values[i] : 0.0f);
}

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
    exit(1);
}

int main() {
    const unsigned count = 4;
    const float values[count] = {-2.0f, 0.3f, 1.8f, 1000.0f};
    unsigned char codes[count];

    float *device_values;
    unsigned char *device_codes;
    check(cudaMalloc((void **)&device_values, sizeof values));
    check(cudaMalloc((void **)&device_codes, sizeof codes));
    check(cudaMemcpy(device_values, values, sizeof values, cudaMemcpyHostToDevice));
    relu_to_fp8<<<1, 32>>>(device_values, device_codes, count);
    check(cudaGetLastError());
    check(cudaMemcpy(codes, device_codes, sizeof codes, cudaMemcpyDeviceToHost));
    check(cudaFree(device_values));
    check(cudaFree(device_codes));

    // The same functions work on the host.
    for (unsigned i = 0; i < count; i++) {
        printf("%g -> 0x%02X = %g\n", values[i], codes[i], e4m3_to_f32(codes[i]));
    }
}
