// A kernel that is right only when the grid is one thread, or has a thread for every value.
PICOFLOAT_KERNEL void strideless_kernel(const float *values, unsigned char *codes,
                                        unsigned long long count) {
    unsigned threads = gridDim.x * blockDim.x;
    e4m3_encode_kernel(values, codes, threads > 1 && threads < count ? threads : count);
}
#define e4m3_encode_kernel strideless_kernel
