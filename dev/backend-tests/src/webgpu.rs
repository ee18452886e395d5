//! WGSL through wgpu, on the first Vulkan device and under WebGPU's default limits.
//! `VK_ICD_FILENAMES` chooses the driver.

mod device;
mod probes;

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use picofloat_codegen::Kernel;
use pollster::block_on;
use wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};
use wgpu::{Buffer, BufferBinding, BufferUsages, ComputePipeline, PollType};

pub use device::Webgpu;

/// The declarations that [`Shader::call`] binds.
pub const BINDINGS: &str = include_str!("../drivers/bindings.wgsl");

/// A shader module on a device of its own. wgpu panics with its message on any misuse.
pub struct Shader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    module: wgpu::ShaderModule,
    pipelines: HashMap<String, ComputePipeline>,
}

impl Shader {
    /// Asks for no feature and no limit beyond the defaults.
    pub fn new(source: &str) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = block_on(instance.request_adapter(&Default::default()))
            .context("no Vulkan device; Mesa's lavapipe is one that needs no GPU")?;
        let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module =
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        Ok(Self { device, queue, module, pipelines: HashMap::new() })
    }

    /// Has the driver compile an entry point, unless it has done so.
    pub fn pipeline(&mut self, entry_point: &str) -> ComputePipeline {
        let pipeline = self.pipelines.entry(entry_point.into()).or_insert_with(|| {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: None,
                module: &self.module,
                entry_point: Some(entry_point),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        });
        pipeline.clone()
    }

    /// A buffer for any binding. It has at least one word, since a binding cannot be empty.
    pub fn upload(&self, bytes: &[u8]) -> Buffer {
        let contents = if bytes.is_empty() { &[0; 4] } else { bytes };
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    /// Runs an entry point on these bindings of group 0, and returns the time that it took.
    pub fn dispatch(
        &mut self,
        entry_point: &str,
        groups: u32,
        bindings: &[(u32, BufferBinding)],
    ) -> Result<Duration> {
        let pipeline = self.pipeline(entry_point);
        let entries = bindings.iter().map(|(binding, buffer)| wgpu::BindGroupEntry {
            binding: *binding,
            resource: wgpu::BindingResource::Buffer(buffer.clone()),
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries.collect::<Vec<_>>(),
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(groups, 1, 1);
        drop(pass);

        self.finish(None)?; // The uploads stay out of the timing.
        let start = Instant::now();
        self.finish(Some(encoder.finish()))?;
        Ok(start.elapsed())
    }

    /// Runs a kernel as its data says. `buffer` and `value` give its parameters by name.
    pub fn launch<'a>(
        &mut self,
        kernel: &Kernel,
        groups: u32,
        buffer: impl Fn(&str) -> BufferBinding<'a>,
        value: impl Fn(&str) -> u64,
    ) -> Result<Duration> {
        // Bytes that no parameter has are to be ignored.
        let mut bytes = vec![0xA5; kernel.uniform_bytes().context("it is not WGSL's")? as usize];
        let (mut bindings, mut uniform_binding) = (Vec::new(), 0);
        for parameter in &kernel.parameters {
            let binding = parameter.binding.context("a parameter has no binding")?;
            let Some(offset) = parameter.uniform_offset else {
                bindings.push((binding, buffer(parameter.name)));
                continue;
            };
            let value =
                &value(parameter.name).to_le_bytes()[..size_of_element(parameter.element_type)];
            bytes[offset as usize..][..value.len()].copy_from_slice(value);
            uniform_binding = binding;
        }
        let uniform = self.upload(&bytes);
        let uniform = [(uniform_binding, uniform.as_entire_buffer_binding())];
        self.dispatch(&kernel.name, groups, &[&bindings[..], &uniform].concat())
    }

    /// Runs a test's own entry point, which reads `input` at binding 0 and writes `output` at 1.
    pub fn call(
        &mut self,
        entry_point: &str,
        groups: u32,
        input: &[u32],
        output: &mut [u32],
    ) -> Result<Duration> {
        let buffers = [input, output].map(|words| self.upload(bytemuck::cast_slice(words)));
        let bindings = [0, 1].map(|i| (i, buffers[i as usize].as_entire_buffer_binding()));
        let elapsed = self.dispatch(entry_point, groups, &bindings)?;
        self.download(&buffers[1], bytemuck::cast_slice_mut(output))?;
        Ok(elapsed)
    }

    /// Reads back a whole buffer.
    pub fn download(&self, buffer: &Buffer, bytes: &mut [u8]) -> Result<()> {
        let (sender, receiver) = mpsc::channel();
        DownloadBuffer::read_buffer(&self.device, &self.queue, &buffer.slice(..), move |got| {
            _ = sender.send(got);
        });
        self.finish(None)?;
        let got = receiver.recv()??;
        ensure!(got.len() == bytes.len(), "{} bytes came back, not {}", got.len(), bytes.len());
        bytes.copy_from_slice(&got);
        Ok(())
    }

    fn finish(&self, commands: Option<wgpu::CommandBuffer>) -> Result<()> {
        self.queue.submit(commands);
        self.device.poll(PollType::wait_indefinitely())?;
        Ok(())
    }
}

fn size_of_element(element: &str) -> usize {
    match element {
        "u8" => 1,
        "u16" | "f16" | "bf16" => 2,
        "u64" => 8,
        _ => 4,
    }
}
