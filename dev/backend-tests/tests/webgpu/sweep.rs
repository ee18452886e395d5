//! All 2^32 inputs, made on the device, against each row of the golden table.

use std::ops::RangeInclusive;

use anyhow::{Result, ensure};
use picofloat_backend_tests::kernels::Module;
use picofloat_codegen::{Generator, Spec};

use crate::{POISON, assert_fails, shader};

const THREADS: u32 = 128;
/// lavapipe silently ends an invocation's loops after 65,535 turns.
const MAX_ITERATIONS: u32 = 4096;

/// Holds `module` to the rows of `spec` that start in `starts`, and returns how many inputs they have.
fn sweep(spec: &str, module: Module, starts: RangeInclusive<u32>) -> Result<u64> {
    let spec: Spec = spec.parse()?;
    let lane_bits = spec.format().bits().next_power_of_two();
    let lanes = 32 / lane_bits;
    let values = (0..lanes).map(|lane| format!("bitcast<f32>(first + min(at + {lane}u, last)),"));
    let own = include_str!("sweep.wgsl")
        .replace("VALUES", &values.collect::<String>())
        .replace("LANES", &lanes.to_string())
        .replace("PREFIX", &spec.prefix());
    let mut shader = shader(&[module], &own)?;

    let (generator, mut inputs) = (Generator::new(&spec)?, 0);
    for row in generator.table().rows().iter().filter(|row| starts.contains(&row.first)) {
        let word = (0..lanes).fold(0, |word, lane| word | row.code << (lane * lane_bits));
        let words = (row.last - row.first) / lanes + 1;
        let groups = words.div_ceil(THREADS * MAX_ITERATIONS);
        let mut output = vec![POISON; (2 * groups * THREADS) as usize];
        shader.call("sweep", groups, &[row.first, row.last, word], &mut output)?;

        let (first, last, reports) = (row.first, row.last, output.as_chunks::<2>().0);
        let is_right = reports.iter().all(|[wrong_bits, _]| *wrong_bits == 0);
        ensure!(is_right, "an input from {first:#X} to {last:#X} did not give {:#X}", row.code);
        let tried: u32 = reports.iter().map(|[_, words]| words).sum();
        ensure!(tried == words, "{tried} words were tried from {first:#X}, not {words}");
        inputs += u64::from(last - first) + 1;
    }
    Ok(inputs)
}

#[test]
fn every_input() -> Result<()> {
    for name in ["E4M3", "E2M1"] {
        assert_eq!(sweep(name, Module::elements(name, &[])?, 0..=u32::MAX)?, 1 << 32);
    }
    Ok(())
}

/// Of the row's million inputs, only its last goes wrong.
#[test]
fn a_planted_tie_fault_is_caught() -> Result<()> {
    let ties_away = Module::elements("E4M3 < round: nearest_away >", &[])?;
    let result = sweep("E4M3", ties_away, 1.1_f32.to_bits()..=1.2_f32.to_bits());
    assert_fails(result.map(drop), "to 0x3FA80000 did not give 0x3A");
    Ok(())
}
