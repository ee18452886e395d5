//! CSV files. Each column of numbers is a tensor; a table of numbers with no header is one matrix.
//!
//! One rule keeps a file from being misread: whatever looks like a number is read, or lies in a
//! column that the user did not ask for, or in a line above or below the table that cannot be one
//! of its rows. Anything else stops the reading. So a wrong guess of the delimiter or the header
//! ends in an error, and not in lost values.

mod cell;
mod column;
mod delimiter;
mod pattern;
mod records;
mod rows;
mod table;

use std::collections::{BTreeMap, HashSet};
use std::fs::File;

use anyhow::{Context, Result, anyhow, ensure};
use safetensors::Dtype;

use super::transpose;
use crate::source::{DecimalMark, Source};
use crate::tensor::{Input, Tensor, plain::Plain};
use crate::text::{list, unique};
use column::Column;
use table::Table;

pub fn open<'a>(file: &File, source: &'a Source) -> Result<Input<'a>> {
    read(file, source).map_err(|error| {
        let quotes_bad_bytes = error.to_string().contains(char::REPLACEMENT_CHARACTER);
        if quotes_bad_bytes {
            anyhow!("{error}\nthe file {}", records::encoding_advice(&source.csv))
        } else {
            error
        }
    })
}

fn read<'a>(file: &File, source: &'a Source) -> Result<Input<'a>> {
    let (names, options, mut notes) = (&source.tensors, &source.csv, Vec::new());
    let table = Table::find(file, options, &mut notes)?;
    let mut columns = name_columns(&table, &mut notes);
    let mut chosen = Vec::new();
    for name in names {
        let index = find(&columns, name)?;
        chosen.extend(Some(index).filter(|index| !chosen.contains(index)));
    }
    let skipped = options.skip_columns.iter().map(|name| find(&columns, name));
    let skipped = skipped.collect::<Result<Vec<_>>>()?;
    chosen.retain(|index| !skipped.contains(index));
    let (cells, rows) = rows::read(file, &table, source, &mut columns, &mut notes)?;
    ensure!(rows > 0, "it has no rows of numbers");
    if let Some(labels) = columns.first().filter(|_| !skipped.contains(&0)) {
        labels.check_has_no_summary(&columns)?;
    }

    if names.is_empty() {
        let others: Vec<usize>;
        let kept = (0..table.width).filter(|index| !skipped.contains(index));
        (chosen, others) = kept.partition(|&index| columns[index].is_numeric());
        others.iter().try_for_each(|&index| columns[index].check_is_text())?;
        if !others.is_empty() {
            let others = Vec::from_iter(others.iter().map(|&index| &columns[index].name));
            notes.push(format!("left out the columns that are not numbers: {}", list(&others)));
        }
    }
    ensure!(!chosen.is_empty(), "it has no column of numbers");
    let top = table.header.is_none().then_some(table.first_line);
    let usual = usual_mark(&table, &columns);
    chosen.iter().try_for_each(|&index| columns[index].check_is_numbers(options, usual, top))?;
    notes.extend(marker_notes(chosen.iter().map(|&index| &columns[index])));

    let at = |index: usize| Plain::new(Dtype::F32, (index * rows * size_of::<f32>()) as u64);
    let input = if table.header.is_none() && names.is_empty() && chosen.len() == table.width {
        let shape = if table.width == 1 { vec![rows] } else { vec![rows, table.width] };
        Input::new(source, cells, vec![Tensor::plain(source.stem(), shape, at(0))])
    } else {
        let tensor =
            |&index: &usize| Tensor::plain(columns[index].name.clone(), vec![rows], at(index));
        let by_column = transpose::from_fortran_order(
            &cells,
            0,
            &[table.width, rows],
            size_of::<f32>(),
            source,
        )?;
        Input::new(source, by_column, chosen.iter().map(tensor).collect())
    };
    Ok(Input { notes, ..input })
}

/// A column with no name goes by its number, and a repeated name gets one. Neither takes another's.
fn name_columns(table: &Table, notes: &mut Vec<String>) -> Vec<Column> {
    let name = |index| table.header.as_ref().map_or("", |header| header.cell(index)).to_owned();
    let mut names = Vec::from_iter((0..table.width).map(name));
    let (mut taken, mut seen) = (HashSet::from_iter(names.clone()), HashSet::new());
    let mut renamed = Vec::new();
    for (number, name) in (1_usize..).zip(&mut names) {
        if name.is_empty() {
            *name = unique(number.to_string(), &mut taken);
        } else if !seen.insert(name.clone()) {
            *name = unique(name.clone(), &mut taken);
            renamed.push(name.clone());
        }
    }
    if !renamed.is_empty() {
        notes.push(format!("the columns that repeat a name are now {}", list(&renamed)));
    }
    names.into_iter().map(Column::new).collect()
}

fn find(columns: &[Column], name: &str) -> Result<usize> {
    let names = Vec::from_iter(columns.iter().map(|column| column.name.as_str()));
    let exact = names.iter().position(|known| *known == name);
    let alike = || names.iter().position(|known| known.to_lowercase() == name.to_lowercase());
    let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());
    let found = exact.or_else(alike).or_else(numbered);
    found.with_context(|| format!("it has no column {name:?}, only {}", list(&names)))
}

/// A note for each number that seems to stand for a missing value.
fn marker_notes<'a>(columns: impl Iterator<Item = &'a Column>) -> impl Iterator<Item = String> {
    let mut markers = BTreeMap::<&str, Vec<&str>>::new();
    for column in columns {
        column
            .likely_markers()
            .for_each(|text| markers.entry(text).or_default().push(&column.name));
    }
    markers.into_iter().map(|(text, names)| {
        format!(
            "{text} in {} looks like a marker for a missing value, but was read as a number; give `--missing {text}` to read it as NaN",
            list(&names)
        )
    })
}

/// What decides a column whose numbers all look like 1.234. Semicolons hint at decimal commas.
fn usual_mark(table: &Table, columns: &[Column]) -> Option<DecimalMark> {
    let shown = |mark| columns.iter().any(|column| column.is_numeric() && column.has_decimal(mark));
    match (shown(DecimalMark::Point), shown(DecimalMark::Comma)) {
        (true, true) => None,
        (false, true) => Some(DecimalMark::Comma),
        (false, false) if table.delimiter == b';' && table.width > 1 => None,
        (_, false) => Some(DecimalMark::Point),
    }
}
