//! Holds a back end to the golden table.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};

use crate::cases::Cases;
use crate::runner::Grid;
use crate::{Backend, Function, Output, Subject};

/// Around the sizes of a word, a vector and a block, and one that takes many strides.
const LENGTHS: [usize; 11] = [0, 1, 2, 3, 5, 31, 33, 127, 129, 513, 4099];
const GRIDS: [Grid; 3] = [
    Grid { blocks: 1, threads: 1 },
    Grid { blocks: 3, threads: 7 },
    Grid { blocks: 40, threads: 128 },
];
const SWEEP_CHUNK: u32 = 1 << 20;
/// A script gets the first cases, which cover all rows and codes of 8 bits, and a share of the rest.
const SCRIPT_CASES: usize = 2048;
const SCRIPT_STRIDE: usize = 97;

/// Tries each function on its cases, and each kernel on several lengths and grids.
pub fn quick_check(backend: &mut Backend, subject: &Subject) -> Result<()> {
    let mut functions = backend.kind.functions(subject).into_iter();
    functions.try_for_each(|function| check_function(backend, subject, function))
}

/// Tries each decoder on every code, with and without noise above the format's width.
pub fn check_decoders(backend: &mut Backend, subject: &Subject) -> Result<()> {
    let mut decoders = backend.kind.plain_functions().iter().filter(|function| !function.encodes());
    decoders.try_for_each(|&function| check_function(backend, subject, function))
}

fn check_function(backend: &mut Backend, subject: &Subject, function: Function) -> Result<()> {
    let name = format!("{}: {}", backend.kind, function.name(subject));
    let mut cases = (function.cases)(subject);
    let count = cases.expected.len();
    if backend.kind.is_script() {
        cases = cases.pick((0..count).filter(|i| *i < SCRIPT_CASES || i % SCRIPT_STRIDE == 0));
    }
    compare(&name, &cases, &backend.call(subject, function, None, &cases.inputs)?)?;

    for len in LENGTHS.into_iter().filter(|_| function.is_kernel()) {
        // A prime stride, so that neighbours differ and a swap of lanes shows.
        let sample = cases.pick((1..=len).map(|index| index * 7919 % count));
        for grid in GRIDS {
            let output = backend.call(subject, function, Some(grid), &sample.inputs)?;
            compare(&format!("{name}, on {len} inputs and {grid:?}"), &sample, &output)?;
        }
    }
    Ok(())
}

/// Tries each back end's bulk encoder on every `f32` bit pattern in `patterns`, row by row.
pub fn sweep(
    backends: &mut [Backend],
    subject: &Subject,
    patterns: RangeInclusive<u32>,
) -> Result<()> {
    let (table, end) = (subject.table(), *patterns.end());
    let mut inputs = Vec::new();
    for first in patterns.step_by(SWEEP_CHUNK as usize) {
        let last = first.saturating_add(SWEEP_CHUNK - 1).min(end);
        inputs.clear();
        inputs.extend((0..last - first + 1).map(|offset| first + offset));
        let rows = &table.rows()[table.rows().partition_point(|row| row.last < first)..];

        for backend in &mut *backends {
            let kind = backend.kind;
            let output = backend.encode(subject, &inputs)?;
            let agrees = rows.iter().take_while(|row| row.first <= last).all(|row| {
                let [from, to] = [row.first, row.last].map(|at| at.clamp(first, last) - first);
                output.is_run_of(row.code, from as usize, to as usize)
            });
            if !agrees {
                let cases = inputs.iter().map(|&bits| ([bits], table.encode(bits))).collect();
                compare(&format!("{kind}: {}", subject.spec.name()), &cases, &output)?;
            }
        }
    }
    Ok(())
}

fn compare(name: &str, cases: &Cases, output: &Output) -> Result<()> {
    for (index, &expected) in cases.expected.iter().enumerate() {
        let actual = output.get(index);
        if actual != expected {
            let words = cases.arguments(index).iter().map(|word| format!("{word:#X}"));
            let arguments = words.collect::<Vec<_>>().join(", ");
            bail!("{name}: {arguments} gave {actual:#X}, not {expected:#X}");
        }
    }
    Ok(())
}
