//! Proves from linked code that tables take flash only when used, once, and never RAM.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::Shell;

use super::image;

/// The spec whose tables go to the section `.tables` of standalone.x.
pub const PLACED: &str = r#"Placed < e:4, m:3, fn_nan, encoder: table, section: ".tables" >"#;

/// The bytes of data that some functions bring with them.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Data {
    constant: u32,
    placed: u32,
    ram: u32,
}

const NONE: Data = Data { constant: 0, placed: 0, ram: 0 };

/// Checks one build, whose symbols start with `prefix`.
pub fn check(sh: &Shell, inputs: &[PathBuf], prefix: &str, scratch: &Path) -> Result<()> {
    let data = |functions: &[&str]| -> Result<Data> {
        let roots: Vec<_> = functions.iter().map(|name| format!("{prefix}{name}")).collect();
        image::link(sh, inputs, &roots, scratch)?;
        let sections = image::sections(sh, scratch)?;
        let size = |name| sections.get(name).copied().unwrap_or(0);
        Ok(Data { constant: size(".rodata"), placed: size(".tables"), ram: size(".data") })
    };
    let expect = |functions: &[&str], expected: Data| {
        let actual = data(functions)?;
        ensure!(actual == expected, "{functions:?} take {actual:?}, not {expected:?}");
        Ok(())
    };

    // Each E4M3 value fits the top half of an f32.
    let decoder = 256 * 2;
    let encoder = data(&["E4M3Twin_from_f32"])?.constant;
    ensure!(encoder > 0, "the table encoder has no table");
    expect(&["E4M3_from_f32", "E4M3Twin_to_f32"], NONE)?;
    expect(&["E4M3_to_f32", "E4M3_to_fixed"], Data { constant: decoder, ..NONE })?;
    expect(&["Placed_to_f32"], Data { placed: decoder, ..NONE })?;
    expect(&["Placed_from_f32"], Data { placed: encoder, ..NONE })?;
    if prefix.is_empty() {
        expect(&["E4M3_to_f32", "decode_elsewhere"], Data { constant: decoder, ..NONE })?;
        let own = Data { constant: 256 * 2 + 256 * 4 + 4, ..NONE };
        expect(&["look_up", "decode_table", "taps"], own)?;
        expect(&["planted_ram"], Data { ram: 7, ..NONE })?;
    }
    Ok(())
}
