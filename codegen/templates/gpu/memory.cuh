//--- memory
// Kernels are private to each translation unit, except where they are looked up by name. To look
// them up in a cubin or code object, define this as `extern "C" __global__`.
#ifndef PICOFLOAT_KERNEL
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define PICOFLOAT_KERNEL extern "C" __global__
#else
#define PICOFLOAT_KERNEL [[maybe_unused]] static __global__
#endif
#endif

// How every kernel walks memory.
#ifndef PICOFLOAT_DEVICE
#define PICOFLOAT_DEVICE [[maybe_unused]] static __device__ PICOFLOAT_INLINE

// What one instruction loads or stores.
template <unsigned BYTES> struct alignas(BYTES) picofloat_piece { unsigned parts[BYTES / 4]; };
template <> struct picofloat_piece<2> { unsigned short parts[1]; };
template <> struct picofloat_piece<1> { unsigned char parts[1]; };

// N lanes of WIDTH bits in memory, where they fill whole bytes.
template <unsigned N, unsigned WIDTH> struct picofloat_group {
    typedef picofloat_lanes<N, WIDTH> Lanes;
    static constexpr unsigned BYTES = N * WIDTH / 8;
    static constexpr unsigned WIDEST = BYTES % 16 == 0 ? 16 : BYTES & (0 - BYTES);

    PICOFLOAT_DEVICE bool is_aligned(const void* start) { return (unsigned long long)start % WIDEST == 0; }

    // How many of `count` lanes lie in the group at `index`.
    PICOFLOAT_DEVICE unsigned length(unsigned long long index, unsigned long long count) {
        return index < count / N ? N : index == count / N ? (unsigned)(count % N) : 0;
    }

    // Zeroes the lanes from `length` on, which may share a byte with those before.
    PICOFLOAT_DEVICE Lanes trim(Lanes lanes, unsigned length) {
        PICOFLOAT_UNROLL for (unsigned i = 0; i < Lanes::WORDS; i++) {
            const unsigned kept = picofloat_max(length * WIDTH, 32 * i) - 32 * i;
            if (WIDTH % 8 != 0 && length < N && kept < 32) lanes.words[i] &= (1u << kept) - 1;
        }
        return lanes;
    }

    // The first `length` lanes of the group at `index`, PIECE bytes at a time. The rest are 0.
    template <unsigned PIECE>
    PICOFLOAT_DEVICE Lanes load(const void* start, unsigned long long index, unsigned length) {
        Lanes lanes = {};
        PICOFLOAT_UNROLL for (unsigned at = 0; at < BYTES; at += PIECE) {
            if (8 * at >= length * WIDTH) continue;
            const auto piece = ((const picofloat_piece<PIECE>*)start)[index * (BYTES / PIECE) + at / PIECE];
            PICOFLOAT_UNROLL for (unsigned i = 0; 4 * i < PIECE; i++) {
                lanes.words[at / 4 + i] |= (unsigned)piece.parts[i] << at % 4 * 8;
            }
        }
        return trim(lanes, length);
    }

    template <unsigned PIECE>
    PICOFLOAT_DEVICE void store(Lanes lanes, void* start, unsigned long long index, unsigned length) {
        lanes = trim(lanes, length);
        PICOFLOAT_UNROLL for (unsigned at = 0; at < BYTES; at += PIECE) {
            if (8 * at >= length * WIDTH) continue;
            picofloat_piece<PIECE> piece;
            PICOFLOAT_UNROLL for (unsigned i = 0; 4 * i < PIECE; i++) {
                piece.parts[i] = lanes.words[at / 4 + i] >> at % 4 * 8 & ~0u >> (PIECE < 4 ? 32 - 8 * PIECE : 0);
            }
            ((picofloat_piece<PIECE>*)start)[index * (BYTES / PIECE) + at / PIECE] = piece;
        }
    }
};

PICOFLOAT_DEVICE unsigned long long picofloat_thread() { return 1ull * blockDim.x * blockIdx.x + threadIdx.x; }
PICOFLOAT_DEVICE unsigned long long picofloat_threads() { return 1ull * blockDim.x * gridDim.x; }

// Takes `count` lanes of FROM bits to lanes of TO bits, in groups of N, by `convert(lanes, first,
// length)`. 32 neighbouring threads take 32 neighbouring groups, and call `convert` together.
// NVRTC takes a lambda with an `auto` parameter for host code, so `convert` has none.
template <unsigned N, unsigned FROM, unsigned TO, class Input, class Output, class Convert>
PICOFLOAT_DEVICE void picofloat_stream(const Input* input, Output* output, unsigned long long count, Convert convert) {
    typedef picofloat_group<N, FROM> In;
    typedef picofloat_group<N, TO> Out;
    // A thread has this many loads in flight.
    constexpr unsigned DEPTH = N < 16 ? 16 / N : 1;
    const bool is_aligned = In::is_aligned(input) && Out::is_aligned(output);
    const unsigned long long turns = is_aligned ? count / (32 * DEPTH * N) * 32 : 0;
    for (unsigned long long turn = picofloat_thread(); turn < turns; turn += picofloat_threads()) {
        const unsigned long long index = (turn - turn % 32) * DEPTH + turn % 32;
        typename In::Lanes loaded[DEPTH];
        PICOFLOAT_UNROLL for (unsigned i = 0; i < DEPTH; i++) {
            loaded[i] = In::template load<In::WIDEST>(input, index + 32 * i, N);
        }
        PICOFLOAT_UNROLL for (unsigned i = 0; i < DEPTH; i++) {
            Out::template store<Out::WIDEST>(convert(loaded[i], (index + 32 * i) * N, N), output, index + 32 * i, N);
        }
    }
    // The tail, or all of an unaligned buffer, goes by its own elements.
    const unsigned long long groups = (count + 32 * N - 1) / (32 * N) * 32;
    for (unsigned long long index = turns * DEPTH + picofloat_thread(); index < groups; index += picofloat_threads()) {
        const unsigned length = In::length(index, count);
        const auto lanes = In::template load<sizeof(Input)>(input, index, length);
        Out::template store<sizeof(Output)>(convert(lanes, index * N, length), output, index, length);
    }
}
#endif
//--- warp
// What the block kernels share. Their blocks have a multiple of 32 threads.
#ifndef PICOFLOAT_WARP
#define PICOFLOAT_WARP
// Combines `value` over each COUNT neighbouring threads, and gives all of them the result.
template <unsigned COUNT, class Value, class Combine>
PICOFLOAT_DEVICE Value picofloat_reduce(Value value, Combine combine) {
    PICOFLOAT_UNROLL for (int distance = 1; distance < (int)COUNT; distance *= 2) {
#if defined(__HIP__)
        value = combine(value, __shfl_xor(value, distance));
#else
        value = combine(value, __shfl_xor_sync(~0u, value, distance));
#endif
    }
    return value;
}

// The largest of these f32s without their signs, over COUNT threads. As bits, a NaN is above all.
template <unsigned COUNT, unsigned N> PICOFLOAT_DEVICE unsigned picofloat_amax(picofloat_lanes<N, 32> floats) {
    unsigned amax = 0;
    PICOFLOAT_UNROLL for (unsigned i = 0; i < N; i++) amax = picofloat_max(amax, floats.get(i) & 0x7FFFFFFFu);
    return picofloat_reduce<COUNT>(amax, [](unsigned a, unsigned b) { return picofloat_max(a, b); });
}

// The group at `index` among `count` lanes, in wide pieces if it is whole and aligned.
template <unsigned N, unsigned WIDTH, class Input>
PICOFLOAT_DEVICE picofloat_lanes<N, WIDTH> picofloat_fetch(
    const Input* input, unsigned long long index, unsigned long long count) {
    typedef picofloat_group<N, WIDTH> In;
    const bool is_wide = index < count / N && In::is_aligned(input);
    // As two sides of one branch, clang would share their first load and split the wide one.
    auto lanes = In::template load<In::WIDEST>(input, index, is_wide ? N : 0);
    if (!is_wide) lanes = In::template load<sizeof(Input)>(input, index, In::length(index, count));
    return lanes;
}
#endif
