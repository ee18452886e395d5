// A kernel that writes one code too many.
PICOFLOAT_KERNEL void overrunning_kernel(const float *values, unsigned char *codes,
                                         unsigned long long count) {
    e4m3_encode_kernel(values, codes, count);
    codes[count] = 0;
}
#define e4m3_encode_kernel overrunning_kernel
