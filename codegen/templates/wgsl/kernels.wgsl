//--- kernel
// ${doc}
@compute @workgroup_size(${threads})
fn ${name}(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
) {
    let args = ${prefix}_impl_arguments;
${body}}
//--- encode
    // Each invocation owns whole words of codes, so the first may start early.
    let start = ${start};
    let lead = vec4(${leads})[start % 4u];
    for (var at = group.x * ${tile}u + local * ${group}u; at < args.count + lead; at += groups.x * ${tile}u) {
        let first = at - lead;
${load}${encode}${write}    }
//--- decode
    // Each invocation owns an aligned 16 bytes of values, so the first may start early.
    let lead = args.values_offset % ${group}u;
    for (var at = group.x * ${tile}u + local * ${group}u; at < args.count + lead; at += groups.x * ${tile}u) {
        let first = at - lead;
${factors}${read}${decode}        ${prefix}_impl_store(args.values_offset, args.count, first, ${float_bits}u, vec4(${words}));
    }
//--- factors
        // After a lead, the values from `split` on are in the next block.
        let split = ${prefix}_impl_block_length - first % ${prefix}_impl_block_length;
        let factor = ${prefix}_impl_factor_at(args.scales_offset + first / ${prefix}_impl_block_length);
        var next = factor;
        if split < ${group}u {
            next = ${prefix}_impl_factor_at(args.scales_offset + (first + split) / ${prefix}_impl_block_length);
        }
//--- tensor_scale
    var amax = 0u;
    for (var first = group.x * ${tile}u + local * ${group}u; first < args.count; first += groups.x * ${tile}u) {
${load}${finite_amax}    }
    ${prefix}_impl_partials[local] = amax;
    workgroupBarrier();

    if local == 0u {
        for (var i = 1u; i < ${threads}u; i++) {
            amax = max(amax, ${prefix}_impl_partials[i]);
        }
        // The scale grows with the magnitude, and positive floats are ordered as their bits.
        atomicMax(&${prefix}_impl_tensor_scale_out[args.tensor_scale_offset], ${prefix}_tensor_scale(amax));
    }
//--- quantize
    ${prefix}_impl_clear_elements(local);
    ${prefix}_impl_clear_scales(local);
    for (var tile = group.x * ${tile}u; tile < args.count; tile += groups.x * ${tile}u) {
        let first = tile + local * ${group}u;
${load}        ${prefix}_impl_partials[local] = max(${prefix}_impl_amax(floats0), ${prefix}_impl_amax(floats1));
        workgroupBarrier();

        const sharers = ${prefix}_impl_block_length / ${group}u;
        var amax = 0u;
        for (var i = 0u; i < sharers; i++) {
            amax = max(amax, ${prefix}_impl_partials[local ^ i]);
        }
        let scale = ${prefix}_scale(amax${tensor_scale});
        let reciprocal = ${prefix}_reciprocal(scale${tensor_scale});
${encode}        let elements_start = args.elements_offset + tile / 8u * ${bits}u;
        let scales_start = args.scales_offset + tile / ${prefix}_impl_block_length;
${stage}        if local % sharers == 0u {
            ${prefix}_impl_stage_scales(scales_start, local / sharers * 8u, scale);
        }
        workgroupBarrier();

        let length = min(args.count - tile, ${tile}u);
        ${prefix}_impl_flush_elements(elements_start, length * ${bits}u, local);
        ${prefix}_impl_flush_scales(scales_start, (length + ${prefix}_impl_block_length - 1u) / ${prefix}_impl_block_length * 8u, local);
    }
//--- matvec
${fill_table}    let row_bytes = args.columns / 8u * ${bits}u + (args.columns % 8u * ${bits}u + 7u) / 8u;
    let row_scales = (args.columns + ${prefix}_impl_block_length - 1u) / ${prefix}_impl_block_length;
    const sharers = ${threads}u / ${rows}u;
    for (var tile = group.x * ${rows}u; tile < args.rows; tile += groups.x * ${rows}u) {
        workgroupBarrier();

        let row = tile + local / sharers;
        let start = args.elements_offset + row * row_bytes;
        var total = 0.0f;
        for (var first = local % sharers * ${group}u; first < args.columns && row < args.rows; first += sharers * ${group}u) {
            let length = i32(min(args.columns - first, ${group}u));
            var sum = 0.0f;
${products}            total += sum * bitcast<f32>(${prefix}_impl_factor_at(args.scales_offset + row * row_scales + first / ${prefix}_impl_block_length));
        }
        ${prefix}_impl_partials[local] = bitcast<u32>(total);
        workgroupBarrier();

        if local % sharers == 0u && row < args.rows {
            for (var i = 1u; i < sharers; i++) {
                total += bitcast<f32>(${prefix}_impl_partials[local + i]);
            }
            ${prefix}_impl_product_out[args.product_offset + row] = bitcast<u32>(total);
        }
    }
