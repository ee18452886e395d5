${banner}
//
// Integers only, so no fast-math flag changes a bit. Names with `_impl_` are private.

#ifndef PICOFLOAT_${PREFIX}_GPU_H
#define PICOFLOAT_${PREFIX}_GPU_H
${includes}
// Kernels are private to each translation unit, except where they are looked up by name. To look
// them up in a cubin or code object, define this as `extern "C" __global__`.
#ifndef PICOFLOAT_KERNEL
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define PICOFLOAT_KERNEL extern "C" __global__
#else
#define PICOFLOAT_KERNEL [[maybe_unused]] static __global__
#endif
#endif

// Shared by every format in the translation unit.
#ifndef PICOFLOAT_FUNCTION
#define PICOFLOAT_FUNCTION [[maybe_unused]] static __host__ __device__ __forceinline__

union picofloat_f32 { float value; unsigned bits; };

PICOFLOAT_FUNCTION unsigned picofloat_bits(float value) {
    picofloat_f32 f32;
    f32.value = value;
    return f32.bits;
}

PICOFLOAT_FUNCTION float picofloat_float(unsigned bits) {
    picofloat_f32 f32;
    f32.bits = bits;
    return f32.value;
}

PICOFLOAT_FUNCTION unsigned picofloat_min(unsigned a, unsigned b) { return a < b ? a : b; }
PICOFLOAT_FUNCTION unsigned picofloat_max(unsigned a, unsigned b) { return a > b ? a : b; }
#endif

${functions}

// Encodes `count` values. Any one-dimensional launch covers them all.
PICOFLOAT_KERNEL void ${prefix}_encode_kernel(
    const float* values, ${code}* codes, unsigned long long count) {
    const unsigned long long block = blockDim.x, stride = block * gridDim.x;
    for (unsigned long long i = block * blockIdx.x + threadIdx.x; i < count; i += stride) {
        codes[i] = ${prefix}_from_f32(values[i]);
    }
}

// Decodes `count` codes. Any one-dimensional launch covers them all.
PICOFLOAT_KERNEL void ${prefix}_decode_kernel(
    const ${code}* codes, float* values, unsigned long long count) {
    const unsigned long long block = blockDim.x, stride = block * gridDim.x;
    for (unsigned long long i = block * blockIdx.x + threadIdx.x; i < count; i += stride) {
        values[i] = ${prefix}_to_f32(codes[i]);
    }
}

#endif
