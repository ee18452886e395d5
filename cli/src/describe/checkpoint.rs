//! `picofloat info` for a checkpoint.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use indicatif::HumanCount;
use picofloat_files::{InspectReport, inspect};

use crate::data;
use crate::terminal::{self, counted};

#[derive(Default)]
struct Total {
    tensors: usize,
    values: usize,
    bytes: usize,
}

/// Whether text that is no format was meant as a path.
pub fn is_path(text: &str) -> bool {
    text == "-" || Path::new(text).exists() || (text.contains(['/', '.']) && !text.contains('<'))
}

pub fn info(path: &str, as_json: bool, out: &mut impl Write) -> Result<()> {
    let report = inspect(&data::source(path.into(), Vec::new(), None)?)?;
    if as_json {
        return terminal::json(&report, out);
    }
    let InspectReport { layouts, files, bytes, tensors, .. } = &report;
    writeln!(out, "{path}: {} in {}", counted(*bytes as usize, "byte"), counted(*files, "file"))?;
    writeln!(
        out,
        "layout: {}\n",
        if layouts.is_empty() { "plain".into() } else { layouts.join(", ") }
    )?;

    let (mut totals, mut all) = (BTreeMap::<_, Total>::new(), Total::default());
    for tensor in tensors {
        for total in [totals.entry((&tensor.format, &tensor.block)).or_default(), &mut all] {
            total.tensors += 1;
            total.values = total.values.saturating_add(tensor.shape.iter().product());
            total.bytes += tensor.bytes;
        }
    }
    let mut totals = Vec::from_iter(totals);
    totals.sort_by_key(|(_, total)| std::cmp::Reverse(total.values));
    let mut rows = vec![
        ["format", "block", "tensors", "values", "bytes", "bits a value"].map(String::from).into(),
    ];
    rows.extend(
        totals.iter().map(|((format, block), total)| cells(format, block.as_deref(), total)),
    );
    rows.extend((totals.len() > 1).then(|| cells("all", None, &all)));
    terminal::table(&rows, out)?;

    let unreadable = tensors.iter().filter_map(|one| Some((&one.name, one.unreadable.as_ref()?)));
    if let all @ [(name, reason), ..] = &Vec::from_iter(unreadable)[..] {
        writeln!(
            out,
            "\n{} cannot be decoded, such as {name:?}: {reason}",
            counted(all.len(), "tensor")
        )?;
    }
    Ok(())
}

fn cells(format: &str, block: Option<&str>, total: &Total) -> Vec<String> {
    let counts =
        [total.tensors, total.values, total.bytes].map(|n| HumanCount(n as u64).to_string());
    let bits = format!("{:.2}", 8.0 * total.bytes as f64 / total.values.max(1) as f64);
    [format, block.unwrap_or("")]
        .map(String::from)
        .into_iter()
        .chain(counts)
        .chain([bits])
        .collect()
}
