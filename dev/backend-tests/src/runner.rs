//! Where a conversion runs: in this process, in a compiled driver, or on a device.

pub mod library;
pub mod process;
pub mod wgsl;

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::{Function, Subject};

/// The shape of a launch. WGSL fixes the threads of a workgroup, and slices have no shape.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub blocks: u32,
    pub threads: u32,
}

pub struct Call<'a> {
    pub subject: &'a Subject,
    pub function: Function,
    pub count: usize,
    /// `None` leaves it to the runner.
    pub grid: Option<Grid>,
    /// The arguments of `count` calls, side by side.
    pub input: &'a [u32],
}

pub trait Runner {
    /// Gives the function all of `output`, guard cells too, and returns the time that it took.
    fn run(&mut self, call: &Call, output: &mut [u32]) -> Result<Duration>;
}

impl<F: Fn(&Call, &mut [u32]) -> Result<()>> Runner for F {
    fn run(&mut self, call: &Call, output: &mut [u32]) -> Result<Duration> {
        let start = Instant::now();
        self(call, output).map(|()| start.elapsed())
    }
}
