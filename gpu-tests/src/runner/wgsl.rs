//! Generated WGSL, through wgpu on the first Vulkan device. `VK_ICD_FILENAMES` chooses the driver.

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use picofloat_codegen::Target;
use pollster::block_on;
use wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};
use wgpu::{BufferUsages, PollType};

use super::{Call, Runner};
use crate::function::Element;
use crate::{Function, Kind, Subject};

const BINDINGS: &str = include_str!("../../drivers/bindings.wgsl");
const SCALAR: &str = include_str!("../../drivers/scalar.wgsl");

pub struct Wgsl {
    device: wgpu::Device,
    queue: wgpu::Queue,
    module: wgpu::ShaderModule,
    pipelines: HashMap<String, wgpu::ComputePipeline>,
}

impl Wgsl {
    /// wgpu panics with the compiler's message if the source is invalid.
    pub fn compile(subjects: &[Subject]) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = block_on(instance.request_adapter(&Default::default()))
            .context("no Vulkan device; Mesa's lavapipe is one that needs no GPU")?;
        let (device, queue) = block_on(adapter.request_device(&Default::default()))?;

        let mut source = BINDINGS.to_owned();
        for subject in subjects {
            source += &subject.source(Target::Wgsl);
            let scalars = Kind::Wgsl.functions(subject).into_iter().filter(|f| !f.is_kernel());
            source.extend(scalars.map(|function| scalar_entry_point(function, subject)));
        }
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module =
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Ok(Self { device, queue, module, pipelines: HashMap::new() })
    }

    fn pipeline(&mut self, call: &Call) -> wgpu::ComputePipeline {
        let prefix = if call.function.is_kernel() { "" } else { "drive_" };
        let name = format!("{prefix}{}", call.function.name(call.subject));
        let pipeline = self.pipelines.entry(name).or_insert_with_key(|name| {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: None,
                module: &self.module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        pipeline.clone()
    }

    fn upload(&self, words: &[u32], usage: BufferUsages) -> wgpu::Buffer {
        // A binding cannot be empty.
        let contents = if words.is_empty() { &[0; 4] } else { cast_slice(words) };
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    fn finish(&self, commands: Option<wgpu::CommandBuffer>) -> Result<()> {
        self.queue.submit(commands);
        self.device.poll(PollType::wait_indefinitely())?;
        Ok(())
    }
}

impl Runner for Wgsl {
    fn run(&mut self, call: &Call, output: &mut [u32]) -> Result<Duration> {
        let pipeline = self.pipeline(call);
        let buffers = [
            self.upload(call.input, BufferUsages::STORAGE),
            self.upload(output, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
            self.upload(&[call.count.try_into()?], BufferUsages::UNIFORM),
        ];
        let entries = [0, 1, 2].map(|binding| wgpu::BindGroupEntry {
            binding,
            resource: buffers[binding as usize].as_entire_binding(),
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let workgroups = call.grid.map_or(call.count as u32 / 1024 + 1, |grid| grid.blocks);

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(workgroups, 1, 1);
        drop(pass);

        self.finish(None)?; // The uploads stay out of the timing.
        let start = Instant::now();
        self.finish(Some(encoder.finish()))?;
        let elapsed = start.elapsed();

        let (sender, receiver) = mpsc::channel();
        DownloadBuffer::read_buffer(&self.device, &self.queue, &buffers[1].slice(..), move |got| {
            _ = sender.send(got);
        });
        self.finish(None)?;
        cast_slice_mut(output).copy_from_slice(&receiver.recv()??);
        Ok(elapsed)
    }
}

fn scalar_entry_point(function: Function, subject: &Subject) -> String {
    let arguments = function.inputs.iter().enumerate().map(|(index, &input)| {
        let ty = if input == Element::Float { "f32" } else { "u32" };
        format!("bitcast<{ty}>(driver_input[i * {} + {index}]),", function.words())
    });
    let call = SCALAR.replace("FUNCTION", &function.name(subject));
    call.replace("ARGUMENTS", &arguments.collect::<String>())
}
