//! What the kernels take. The declarations are printed from the data that hosts are given.
//!
//! Every buffer is an array of words. An array of `vec4` could not reach the end of a buffer whose
//! size is no multiple of 16, and WebGPU lets no output be bound a second time to reach it.

use super::kernels::{self, THREADS};
use crate::backend::gpu::CUDA;
use crate::kernel::ParameterKind::{Accumulator, Input, Output, Value};
use crate::kernel::{Kernel, Parameter};
use crate::template::WGSL_MEMORY;
use crate::unit::Unit;
use crate::variant::Variant;

const MAX_GROUPS: u32 = 65_535;
const UNIFORM_BINDING: u32 = 0;

struct Buffer {
    offset: &'static str,
    binding: u32,
    /// Buffers that are read alike share a variable, and with it the functions that read it.
    read_as: &'static str,
    /// Whether several workgroups may write one word.
    is_atomic: bool,
}

const BUFFERS: [Buffer; 7] = [
    Buffer { offset: "values_offset", binding: 1, read_as: "values", is_atomic: false },
    Buffer { offset: "vector_offset", binding: 1, read_as: "values", is_atomic: false },
    Buffer { offset: "codes_offset", binding: 2, read_as: "codes", is_atomic: false },
    Buffer { offset: "elements_offset", binding: 2, read_as: "codes", is_atomic: true },
    Buffer { offset: "scales_offset", binding: 3, read_as: "scales", is_atomic: true },
    Buffer { offset: "tensor_scale_offset", binding: 4, read_as: "tensor_scale", is_atomic: true },
    Buffer { offset: "product_offset", binding: 5, read_as: "product", is_atomic: false },
];

fn buffer(parameter: &Parameter) -> Option<&'static Buffer> {
    BUFFERS.iter().find(|buffer| buffer.offset.strip_suffix("_offset") == Some(parameter.name))
}

/// CUDA's kernels, each with an offset for each buffer.
pub fn describe(unit: &Unit) -> Vec<Kernel> {
    let mut kernels = (CUDA.kernels)(unit);
    // Each value in the uniform buffer, with its first byte and its size.
    let mut places: Vec<(&str, u32, u32)> = Vec::new();
    for (kernel, variant) in kernels.iter_mut().zip(Variant::all(unit)) {
        (kernel.threads, kernel.max_groups) = (THREADS, MAX_GROUPS);
        kernel.items_per_group = kernels::items_per_group(unit, variant);
        let buffers: Vec<_> = kernel.parameters.iter().filter_map(buffer).collect();
        let offsets = buffers.iter().map(|buffer| Parameter::new(buffer.offset, Value, "u32"));
        kernel.parameters.extend(offsets);
        for parameter in &mut kernel.parameters {
            parameter.binding = Some(buffer(parameter).map_or(UNIFORM_BINDING, |b| b.binding));
            if matches!(parameter.name, "count" | "rows" | "columns") {
                parameter.element_type = "u32";
            }
            if parameter.kind == Value {
                parameter.uniform_offset = Some(uniform_offset(&mut places, parameter));
            }
        }
    }
    kernels
}

fn uniform_offset(places: &mut Vec<(&str, u32, u32)>, value: &Parameter) -> u32 {
    if let Some(&(_, offset, _)) = places.iter().find(|place| place.0 == value.name) {
        return offset;
    }
    let size = if value.element_type == "u64" { 8 } else { 4 };
    let offset = places.last().map_or(0, |(_, offset, size)| offset + size).next_multiple_of(size);
    places.push((value.name, offset, size));
    offset
}

/// The uniform's struct, and the variables.
pub fn declarations(unit: &Unit) -> String {
    let prefix = &unit.prefix;
    let mut parameters: Vec<_> = describe(unit).into_iter().flat_map(|k| k.parameters).collect();
    parameters.sort_by_key(|parameter| (parameter.binding, parameter.uniform_offset));
    let (mut fields, mut variables) = (Vec::new(), Vec::new());
    for parameter @ Parameter { name, kind, element_type, binding, .. } in &parameters {
        let storage = |access: &str, name: String, word: &str| {
            format!("var<storage, {access}> {prefix}_impl_{name}: array<{word}>")
        };
        let variable = match (buffer(parameter), kind) {
            (Some(buffer), Input) => storage("read", format!("{}_in", buffer.read_as), "u32"),
            (Some(Buffer { is_atomic, .. }), Output | Accumulator) => {
                let word = if *is_atomic { "atomic<u32>" } else { "u32" };
                storage("read_write", format!("{name}_out"), word)
            }
            _ => {
                let ty = match *element_type {
                    "u64" => "vec2<u32>,",
                    "f32" => "u32, // The bits of an f32.",
                    _ => "u32,",
                };
                push_if_new(&mut fields, format!("    {name}: {ty}\n"));
                format!("var<uniform> {prefix}_impl_arguments: {prefix}_impl_values")
            }
        };
        let binding = binding.unwrap_or_default();
        push_if_new(&mut variables, format!("@group(0) @binding({binding}) {variable};\n"));
    }
    let values = [("fields", fields.concat()), ("variables", variables.concat().trim_end().into())];
    unit.fill(WGSL_MEMORY.get("interface"), &values)
}

fn push_if_new(lines: &mut Vec<String>, line: String) {
    if !lines.contains(&line) {
        lines.push(line);
    }
}
