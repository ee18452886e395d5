//! The kernel harness's [`Device`].

use std::collections::HashMap;

use anyhow::{Result, ensure};
use fastrand::Rng;
use picofloat_codegen::{Kernel, Target};
use wgpu::{Buffer, BufferBinding, BufferSize};

use super::{Shader, probes, size_of_element};
use crate::kernels::{Argument, Device, Job, Module, POISON, Placement};

/// What a binding's offset is a multiple of, under the default limits.
const BINDING_ALIGNMENT: usize = 256;
const GUARD_BYTES: usize = 64;
/// Around an input: a NaN as a float or a scale, so that whatever uses it shows.
const INPUT_GUARD_BYTE: u8 = 0xFF;

/// The kernels of some modules, in one shader.
pub struct Webgpu {
    shader: Shader,
    chunks: usize,
    rng: Rng,
}

/// An argument inside a longer buffer.
struct GuardedBuffer {
    buffer: Buffer,
    element_size: usize,
    start: usize,
    length: usize,
}

impl Webgpu {
    /// Compiles `modules` together.
    pub fn new(modules: &[Module]) -> Result<Self> {
        let sources = modules.iter().map(|module| {
            let probes = probes::all(module).into_iter().map(|(_, source)| source);
            module.source(Target::Wgsl) + &probes.collect::<String>()
        });
        let shader = Shader::new(&sources.collect::<String>())?;
        Ok(Self { shader, chunks: 1, rng: Rng::with_seed(256) })
    }

    /// Has each launch go in this many equal chunks, the last first. Each must have whole bytes.
    pub fn in_chunks(self, chunks: usize) -> Self {
        Self { chunks, ..self }
    }

    fn place(
        &mut self,
        argument: &Argument,
        element: &str,
        placement: Placement,
    ) -> Option<GuardedBuffer> {
        let (bytes, filling) = match argument {
            Argument::Input(bytes) => (bytes, INPUT_GUARD_BYTE),
            Argument::Output(bytes) => (bytes, POISON),
            Argument::Value(_) => return None,
        };
        let element_size = size_of_element(element);
        let (start, guard) = match placement {
            Placement::Stated => (0, 0),
            Placement::OneGroup => (0, GUARD_BYTES),
            Placement::Awkward => (self.rng.usize(1..40) * element_size, GUARD_BYTES),
        };
        let mut padded = vec![filling; (start + bytes.len() + guard).max(1).next_multiple_of(4)];
        padded[start..][..bytes.len()].copy_from_slice(bytes);
        Some(GuardedBuffer {
            buffer: self.shader.upload(&padded),
            element_size,
            start,
            length: bytes.len(),
        })
    }
}

impl Device for Webgpu {
    fn kernels(&self, module: &Module) -> Vec<Kernel> {
        let probes = probes::all(module).into_iter().map(|(kernel, _)| kernel);
        module.kernels(Target::Wgsl).into_iter().chain(probes).collect()
    }

    fn launch(&mut self, kernel: &Kernel, job: &mut Job, placement: Placement) -> Result<()> {
        let mut buffers = HashMap::new();
        for parameter in &kernel.parameters {
            let argument = job.arguments.get(parameter.name);
            let placed =
                argument.and_then(|given| self.place(given, parameter.element_type, placement));
            buffers.extend(placed.map(|placed| (parameter.name, placed)));
        }
        let items = job.items / self.chunks as u64;
        let groups = match placement {
            Placement::Stated => kernel.groups(items)[0],
            Placement::OneGroup => 1,
            Placement::Awkward => 3,
        };
        for chunk in (0..self.chunks).rev() {
            // Where the chunk's binding starts, and the elements from there to the chunk.
            let position = |name: &str| {
                let GuardedBuffer { element_size, start, length, .. } = buffers[name];
                let is_shared = matches!(name, "tensor_scale" | "vector");
                let byte = start + if is_shared { 0 } else { length / self.chunks * chunk };
                let within = byte % BINDING_ALIGNMENT;
                ((byte - within) as u64, (within / element_size) as u64)
            };
            let buffer = |name: &str| {
                let (buffer, offset) = (&buffers[name].buffer, position(name).0);
                BufferBinding { buffer, offset, size: BufferSize::new(buffer.size() - offset) }
            };
            let value = |name: &str| match (name, job.arguments.get(name)) {
                ("count" | "rows", _) => items,
                ("first_index", Some(Argument::Value(first))) => first + items * chunk as u64,
                (_, Some(Argument::Value(value))) => *value,
                _ => position(name.trim_end_matches("_offset")).1,
            };
            self.shader.launch(kernel, groups, buffer, value)?;
        }

        for (name, GuardedBuffer { buffer, start, length, .. }) in &buffers {
            if let Some(Argument::Output(bytes)) = job.arguments.get_mut(name) {
                let mut padded = vec![0; buffer.size() as usize];
                self.shader.download(buffer, &mut padded)?;
                *bytes = padded.drain(*start..start + length).collect();
                ensure!(padded.iter().all(|&byte| byte == POISON), "it wrote outside `{name}`");
            }
        }
        Ok(())
    }
}
