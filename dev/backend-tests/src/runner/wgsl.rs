//! Generated WGSL: its scalar functions, and its two plain kernels.

use std::time::Duration;

use anyhow::{Context, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use picofloat_codegen::{Generator, Kernel, Target};

use super::{Call, Runner};
use crate::function::Element;
use crate::webgpu::{BINDINGS, Shader};
use crate::{Function, Kind, Subject};

const SCALAR: &str = include_str!("../../drivers/scalar.wgsl");

pub struct Wgsl {
    shader: Shader,
    kernels: Vec<Kernel>,
}

impl Wgsl {
    pub fn compile(subjects: &[Subject]) -> Result<Self> {
        let (mut source, mut kernels) = (BINDINGS.to_owned(), Vec::new());
        for subject in subjects {
            source += &subject.source(Target::Wgsl);
            let scalars = Kind::Wgsl.functions(subject).into_iter().filter(|f| !f.is_kernel());
            source.extend(scalars.map(|function| scalar_entry_point(function, subject)));
            if subject.has_kernels {
                kernels.extend(Generator::new(&subject.spec)?.kernels(Target::Wgsl));
            }
        }
        Ok(Self { shader: Shader::new(&source)?, kernels })
    }
}

impl Runner for Wgsl {
    fn run(&mut self, call: &Call, output: &mut [u32]) -> Result<Duration> {
        let Call { subject, function, count, grid, input } = *call;
        let name = function.name(subject);
        if !function.is_kernel() {
            let groups = count as u32 / 1024 + 1;
            return self.shader.call(&format!("drive_{name}"), groups, input, output);
        }
        let kernel = self.kernels.iter().find(|kernel| kernel.name == name);
        let kernel = kernel.context("the file has no such kernel")?;

        let output = cast_slice_mut(output);
        let buffers = [cast_slice(input), output].map(|bytes| self.shader.upload(bytes));
        let elapsed = self.shader.launch(
            kernel,
            grid.map_or(kernel.groups(count as u64)[0], |grid| grid.blocks),
            |name| {
                buffers[usize::from(name != kernel.parameters[0].name)].as_entire_buffer_binding()
            },
            |name| if name == "count" { count as u64 } else { 0 },
        )?;
        self.shader.download(&buffers[1], output)?;
        Ok(elapsed)
    }
}

fn scalar_entry_point(function: Function, subject: &Subject) -> String {
    let arguments = function.inputs.iter().enumerate().map(|(index, &input)| {
        let cast = match input {
            Element::Float => "bitcast<f32>",
            Element::Bool => "bool",
            _ => "u32",
        };
        format!("{cast}(driver_input[i * WORDS + {index}]),")
    });
    SCALAR
        .replace("ARGUMENTS", &arguments.collect::<String>())
        .replace("WORDS", &function.words().to_string())
        .replace("AS_WORD", if function.output == Element::Float { "bitcast<u32>" } else { "u32" })
        .replace("FUNCTION", &function.name(subject))
}
