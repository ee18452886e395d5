//--- draw
PICOFLOAT_FUNCTION unsigned ${prefix}_impl_draw(unsigned long long seed, unsigned long long index) {
    return ${prefix}_random((unsigned)seed, (unsigned)(seed >> 32), (unsigned)index, (unsigned)(index >> 32));
}
//--- kernel
// ${doc}
PICOFLOAT_KERNEL void ${name}(
    ${parameters}) {
${body}}
//--- encode
    constexpr unsigned N = ${group};
    picofloat_stream<N, ${float_bits}, ${stride}>(
        values, codes, count, [=](picofloat_lanes<N, ${float_bits}> lanes, unsigned long long${first}, unsigned) {
            const auto floats = ${floats};
            return ${encoded};
        });
//--- decode
    constexpr unsigned N = ${group};
    picofloat_stream<N, ${stride}, ${float_bits}>(
        codes, values, count, [=](picofloat_lanes<N, ${stride}> lanes, unsigned long long, unsigned) {
            const auto floats = ${prefix}_impl_codec::decode(lanes);
            return ${narrowed};
        });
//--- tensor_scale
    constexpr unsigned N = 128 / ${float_bits};
    picofloat_lanes<N, 32> largest = {};
    for (unsigned long long index = picofloat_thread(); index * N < count; index += picofloat_threads()) {
        const auto lanes = picofloat_fetch<N, ${float_bits}>(values, index, count);
        largest = picofloat_map<32>(${floats}, [=](unsigned value, unsigned lane) {
            const unsigned magnitude = value & 0x7FFFFFFFu;
            return picofloat_max(largest.get(lane), magnitude < 0x7F800000u ? magnitude : 0);
        });
    }
    // The scale grows with the magnitude, and positive floats are ordered as their bits.
    const unsigned scale = ${prefix}_tensor_scale(picofloat_amax<32>(largest));
    if (threadIdx.x % 32 == 0) atomicMax((unsigned*)tensor_scale, scale);
//--- quantize
${read_tensor_scale}    constexpr unsigned N = ${group}, block_length = ${run}, code_bits = ${bits};
    picofloat_stream<N, ${float_bits}, code_bits>(
        values, elements, count, [=](picofloat_lanes<N, ${float_bits}> lanes, unsigned long long first, unsigned length) {
            const auto floats = ${floats};
            const unsigned char scale = ${prefix}_scale(picofloat_amax<block_length / N>(floats)${tensor_argument});
            if (length > 0 && first % block_length == 0) scales[first / block_length] = scale;
            const unsigned reciprocal = ${prefix}_reciprocal(scale${tensor_argument});
            return ${encoded};
        });
//--- dequantize
${read_tensor_scale}    constexpr unsigned N = ${group}, block_length = ${run}, code_bits = ${bits};
    picofloat_stream<N, code_bits, ${float_bits}>(
        elements, values, count, [=](picofloat_lanes<N, code_bits> lanes, unsigned long long first, unsigned length) {
            const unsigned factor = length > 0 ? ${prefix}_factor(scales[first / block_length]${tensor_argument}) : 0;
            const auto floats = ${prefix}_impl_codec::decode(lanes, factor);
            return ${narrowed};
        });
//--- matvec
${read_tensor_scale}    constexpr unsigned N = ${group}, block_length = ${run}, code_bits = ${bits};
    const unsigned long long row_bytes = (columns * code_bits + 7) / 8, row_scales = (columns + block_length - 1) / block_length;
    // 32 threads share a row.
    for (unsigned long long row = picofloat_thread() / 32; row < rows; row += picofloat_threads() / 32) {
        float total = 0.0f;
        for (unsigned long long index = threadIdx.x % 32; index * N < columns; index += 32) {
            const auto codes = picofloat_fetch<N, code_bits>(elements + row * row_bytes, index, columns);
            const auto left = ${prefix}_impl_codec::values(codes), right = picofloat_fetch<N, 32>(vector, index, columns);
            float sum = 0.0f;
            PICOFLOAT_UNROLL for (unsigned i = 0; i < N; i++) {
                sum += picofloat_float(left.get(i)) * picofloat_float(right.get(i));
            }
            total += sum * picofloat_float(${prefix}_factor(scales[row * row_scales + index * N / block_length]${tensor_argument}));
        }
        total = picofloat_reduce<32>(total, [](float a, float b) { return a + b; });
        if (threadIdx.x % 32 == 0) product[row] = total;
    }
