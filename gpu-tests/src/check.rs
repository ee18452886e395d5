//! Holds a back end to the golden table.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use picofloat_testkit::{codes_with_noise, quick_inputs};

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

/// Tries each encoder on the quick inputs and each decoder on every code, and each kernel on
/// several lengths and grids.
pub fn quick_check(backend: &mut Backend, subject: &Subject) -> Result<()> {
    let table = subject.table();
    let values = quick_inputs(table);
    let codes: Vec<u32> = values.iter().map(|&bits| table.encode(bits)).collect();
    for &function in backend.kind.functions().iter().filter(|function| function.encodes()) {
        check_function(backend, subject, function, &values, &codes)?;
    }
    check_decoders(backend, subject)
}

/// Tries each decoder on every code, with and without noise above the format's width.
pub fn check_decoders(backend: &mut Backend, subject: &Subject) -> Result<()> {
    let codes = codes_with_noise(subject.spec.format());
    let values: Vec<u32> = codes.iter().map(|&code| subject.table().decode(code)).collect();
    for &function in backend.kind.functions().iter().filter(|function| !function.encodes()) {
        check_function(backend, subject, function, &codes, &values)?;
    }
    Ok(())
}

fn check_function(
    backend: &mut Backend,
    subject: &Subject,
    function: Function,
    inputs: &[u32],
    expected: &[u32],
) -> Result<()> {
    let name = format!("{}: {}", backend.kind, function.name(subject));
    let output = backend.call(subject, function, None, inputs)?;
    compare(&name, inputs, expected.iter().copied(), &output)?;

    for len in LENGTHS.into_iter().filter(|_| function.is_kernel) {
        // A prime stride, so that neighbours differ and a swap of lanes shows.
        let picks = (1..=len).map(|index| index * 7919 % inputs.len());
        let sample: Vec<u32> = picks.clone().map(|pick| inputs[pick]).collect();
        for grid in GRIDS {
            let output = backend.call(subject, function, Some(grid), &sample)?;
            let name = format!("{name}, on {len} inputs and {grid:?}");
            compare(&name, &sample, picks.clone().map(|pick| expected[pick]), &output)?;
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
                let expected = inputs.iter().map(|&bits| table.encode(bits));
                compare(&format!("{kind}: {}", subject.spec.name()), &inputs, expected, &output)?;
            }
        }
    }
    Ok(())
}

fn compare(
    name: &str,
    inputs: &[u32],
    expected: impl Iterator<Item = u32>,
    output: &Output,
) -> Result<()> {
    for (index, (input, expected)) in inputs.iter().zip(expected).enumerate() {
        let actual = output.get(index);
        if actual != expected {
            bail!("{name}: {input:#X} gave {actual:#X}, but the golden table says {expected:#X}");
        }
    }
    Ok(())
}
