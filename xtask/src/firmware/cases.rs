//! Test cases for the firmware, as files of little-endian words.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use picofloat_codegen::GoldenTable;
use xshell::Shell;

use super::Core;
use super::probes::{Probe, write_if_changed};

/// As in firmware-tests/src/bin/costs.rs.
const COST_INPUTS: usize = 256;

/// Writes each kind of case to `{name}.{kind}`: all that there are, or as many as the core holds.
pub fn write(sh: &Shell, dir: &Path, probe: &Probe, core: Core) -> Result<()> {
    let table = probe.table();
    let rows: Vec<_> = table.rows().iter().map(|row| [row.first, row.last, row.code]).collect();
    let values: Vec<_> = (0..).zip(table.values()).map(|(code, &bits)| [code, bits]).collect();
    // On the smallest board this is enough for formats of 11 bits.
    let room = 9 * core.flash_kib;
    for (kind, bytes) in [
        ("rows", sample(&rows, room)),
        ("values", sample(&values, room)),
        ("inputs", sample(&cost_inputs(table), COST_INPUTS)),
    ] {
        write_if_changed(sh, &dir.join(probe.spec.name()).with_extension(kind), &bytes)?;
    }
    Ok(())
}

/// All of `cases` if there is `room`. Otherwise both ends, the middle, where the sign changes,
/// and a seeded choice of the rest.
fn sample<const N: usize>(cases: &[[u32; N]], room: usize) -> Vec<u8> {
    let count = cases.len();
    let chosen: Vec<_> = if count <= room {
        (0..count).collect()
    } else {
        let (mut rng, edge) = (Rng::with_seed(0xCA5E), room / 16);
        let edges = (0..edge).chain(count / 2 - edge..count / 2 + edge).chain(count - edge..count);
        edges.chain(std::iter::repeat_with(|| rng.usize(..count))).take(room / 2).collect()
    };
    chosen.iter().flat_map(|&index| cases[index]).flat_map(u32::to_le_bytes).collect()
}

/// An `f32` from each row of the table in turn, each code in turn, and the counts of a signed
/// 10-bit converter that E4M3 can hold.
fn cost_inputs(table: &GoldenTable) -> Vec<[u32; 3]> {
    let mut rng = Rng::with_seed(0xC057);
    let input = |index: usize| {
        let row = table.rows()[index * table.rows().len() / COST_INPUTS];
        let code = index * table.values().len() / COST_INPUTS;
        [rng.u32(row.first..=row.last), code as u32, rng.i32(-448..=448).cast_unsigned()]
    };
    (0..COST_INPUTS).map(input).collect()
}
