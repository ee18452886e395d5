//! Draws the manual's chart of picofloat beside ggml.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

/// In pixels.
const LONGEST_BAR: f64 = 400.0;
const HEADER: usize = 40;
const PAIR: usize = 48;

/// Each pair has a label, picofloat's speed and ggml's.
pub fn write(path: &Path, pairs: &[(String, [f64; 2])]) -> Result<()> {
    let fastest = pairs.iter().flat_map(|&(_, speeds)| speeds).fold(0.0, f64::max);
    let draw = |(index, (label, [ours, theirs])): (usize, &(String, [f64; 2]))| {
        format!(
            include_str!("chart/pair.svg"),
            top = HEADER + index * PAIR,
            label = label,
            ours = ours,
            theirs = theirs,
            our_width = ours / fastest * LONGEST_BAR,
            their_width = theirs / fastest * LONGEST_BAR,
        )
    };
    let (height, pairs) = (HEADER + pairs.len() * PAIR, pairs.iter().enumerate().map(draw));
    let chart = format!(
        include_str!("chart/frame.svg"),
        height = height,
        pairs = pairs.collect::<String>()
    );
    fs::write(path, chart).with_context(|| format!("cannot write {}", path.display()))
}
