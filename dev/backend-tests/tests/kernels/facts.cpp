// What CubeCL's and AMD's device tests pin, and lengths past 32 bits. The formats' files come first.
#include <math.h>
#include <sys/mman.h>

#include <vector>

typedef std::vector<float> Floats;
typedef unsigned long long Count;

static const float CAST_INPUTS[8] = {-2.1f, 1.8f, 0.4f, 1.2f};

static void expect_word(unsigned (*encode)(const float *), void (*decode)(unsigned, float *), unsigned word, Floats values) {
    Floats decoded(8, NAN);
    assert(encode(CAST_INPUTS) == word);
    decode(word, decoded.data());
    decoded.resize(values.size());
    assert(decoded == values);
}

static void cubecl_casts() {
    expect_word(e4m3_encode_word, e4m3_decode_word, 0x3A2D3EC0, {-2, 1.75f, 0.40625f, 1.25f});
    expect_word(e5m2_encode_word, e5m2_decode_word, 0x3D363FC0, {-2, 1.75f, 0.375f, 1.25f});
    expect_word(e2m3_encode_word, e2m3_decode_word, 0x0A030E30, {-2, 1.75f, 0.375f, 1.25f});
    expect_word(e3m2_encode_word, e3m2_decode_word, 0x0D060F30, {-2, 1.75f, 0.375f, 1.25f});
    expect_word(e2m1_encode_word, e2m1_decode_word, 0x214C, {-2, 2, 0.5f, 1});

    const float powers[4] = {2, 1024, 57312, 0x1p127f}, between[4] = {1.25f, 1.5f, 5, 6};
    assert(ue8m0_encode_word(powers) == 0xFE8F8980 && ue8m0_encode_word(between) == 0x82828080);
    assert(ue8m0_to_f32(0) == 0x1p-127f && isnan(ue8m0_to_f32(0xFF)));

    const float tie = 1 + 0x1p-11f, above = 1 + 0x1p-10f, near_tie[4] = {tie - 0x1p-23f, tie, tie + 0x1p-23f, -tie};
    unsigned codes[4];
    Floats rounded(4, NAN);
    Grid{1, 4}.run([&] { tf32_encode_kernel(near_tie, codes, 4); });
    Grid{1, 4}.run([&] { tf32_decode_kernel(codes, rounded.data(), 4); });
    assert((rounded == Floats{1, above, above, -above}) && tf32_to_f32(tf32_from_f32(tie)) == above);
}

static void cubecl_logic() {
    assert(e4m3_from_bool(true) == 0x38 && e4m3_from_bool(false) == 0);
    for (unsigned code = 0; code < 256; code++) assert(e4m3_to_bool((unsigned char)code) == (code % 128 != 0));
    assert(e4m3_bits_equal(0x7F, 0x7F) && !e4m3_bits_equal(0x80, 0x00));
    assert(picofloat_dp4a(0x04030201, 0x08070605, 10) == 80);
    assert(picofloat_dp4a(0x00000001, 0x00000001, 0x7FFFFFFF) == -0x7FFFFFFF - 1);
}

// One kernel with two formats, chosen as it runs.
static __global__ void encode_either(bool is_e5m2, float value, unsigned char *code) {
    *code = is_e5m2 ? e5m2_from_f32(value) : e4m3_from_f32(value);
}

static void cubecl_two_formats() {
    unsigned char codes[2] = {};
    Grid{1, 2}.run([&] { encode_either(threadIdx.x == 1, 1.8f, codes + threadIdx.x); });
    assert(codes[0] == 0x3E && codes[1] == 0x3F);
}

static void amd_builtins() {
    const float counting[4] = {1, 2, 3, 4}, fp4[8] = {0, 0.5f, 1, 1.5f, 2, 3, 4, 6};
    assert(e4m3_encode_word(counting) == 0x48444038 && (e5m2_encode_word(counting) & 0xFFFF) == 0x403C);
    assert(e4m3_from_f32_scaled(1, 2) == 0x30 && e4m3_from_f32_scaled(2, 2) == 0x38 && e4m3_to_f32_scaled(0x30, 2) == 1);
    assert(e4m3_from_f32_stochastic(1, 0) == 0x38 && e2m1_from_f32(INFINITY) == 7);
    for (unsigned pair = 0; pair < 64; pair++) {
        const float values[8] = {fp4[pair % 8], fp4[pair / 8]};
        assert(e2m1_encode_word(values) == (pair % 8 | pair / 8 << 4));
        assert(e2m1_from_f32_scaled_stochastic(4 * values[0], 4, 0xDEADBEEF) == pair % 8);
    }
    for (unsigned first : {0u, 32u}) {
        float values[32], back[32];
        unsigned words[6];
        for (unsigned i = 0; i < 32; i++) values[i] = e3m2_to_f32((unsigned char)(first + i));
        e3m2_encode_x32(values, words);
        e3m2_decode_x32(words, back);
        assert((words[0] & 0xFFF) == (first | (first + 1) << 6) && words[5] >> 26 == first + 31);
        assert(memcmp(values, back, sizeof back) == 0);
    }
}

// Only the pages that are touched exist.
template <class T> static T *reserve(Count count) {
    void *start = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert(start != MAP_FAILED);
    return (T *)start;
}

// The first block of a launch on more than 2^32 values, which takes the tail, and those past 2^32.
static void lengths_past_32_bits() {
    const Count start = 1ull << 32, count = start + 4096 + 700;
    float *values = reserve<float>(count), *back = reserve<float>(count);
    unsigned char *codes = reserve<unsigned char>(count), *scales = reserve<unsigned char>(count / 32 + 1);
    for (Count i = start; i < count; i++) values[i] = (float)(1 + i % 3);
    const auto launch = [&](const auto &thread) {
        Grid{(unsigned)(count / 4096 + 1), 256, true, (unsigned)(start / 4096)}.run(thread);
    };
    const auto expect_round_trip = [&] {
        assert(memcmp(values + start, back + start, (count - start) * sizeof(float)) == 0 && back[0] == 0);
        memset(back + start, 0xA5, (count - start) * sizeof(float));
    };
    launch([&] { e4m3_encode_kernel(values, codes, count); });
    launch([&] { e4m3_decode_kernel(codes, back, count); });
    expect_round_trip();
    launch([&] { mxfp4_quantize_kernel(values, scales, codes, count); });
    launch([&] { mxfp4_dequantize_kernel(scales, codes, back, count); });
    expect_round_trip();
}

int main() {
    cubecl_casts();
    cubecl_logic();
    cubecl_two_formats();
    amd_builtins();
    lengths_past_32_bits();
}
