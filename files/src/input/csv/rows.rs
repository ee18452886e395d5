//! Reads the table's rows, and accounts for every other line.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result, bail, ensure};

use super::cell::{self, Cell, is_among};
use super::column::Column;
use super::delimiter::DELIMITERS;
use super::pattern::Role;
use super::records::{Record, Records, encoding_advice};
use super::table::Table;
use crate::disk;
use crate::source::{CsvOptions, Source};
use crate::text::counted;

const NO_ROOM: &str = "cannot keep its numbers in a temporary file";
/// How many lines that hold numbers may be left out above the table, and how many below.
const MAX_STRAY_LINES: usize = 25;

/// Why a line was left out, in the order of the notes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    AboveHeader,
    AboveRows,
    Blank,
    Comment,
    RepeatedHeader,
    Total,
    BelowTable,
}

/// For each reason, the first line, the last, and how many there are.
#[derive(Default)]
struct LeftOut(BTreeMap<Reason, (usize, usize, usize)>);

/// Every cell of the table as an `f32` in a scratch file, and how many rows there are.
pub fn read(
    file: &File,
    table: &Table,
    source: &Source,
    columns: &mut [Column],
    notes: &mut Vec<String>,
) -> Result<(File, usize)> {
    let options = &source.csv;
    let progress = source.progress("parsing", file.metadata()?.len() as usize);
    let mut records = Records::new(file, table.delimiter, options)?;
    let (mut cells, mut rows, mut done) = (BufWriter::new(disk::scratch()?), 0, 0);
    let mut add_row = |record: &Record| {
        check_width(record, table, source)?;
        for (index, column) in columns.iter_mut().enumerate() {
            let value = column.add(record.line, record.cell(index), options);
            cells.write_all(&value.to_le_bytes()).context(NO_ROOM)?;
        }
        rows += 1;
        anyhow::Ok(())
    };
    // Each row waits for the next, since the last may be a total.
    let (mut left_out, mut last_row, mut next_line) = (LeftOut::default(), None, None);
    let (mut totals, mut strays_above, mut strays_below) = (0, 0, 0);
    while let Some(record) = records.next()? {
        let (line, width) = (record.line, record.width());
        check_quotes(&record, table, options)?;
        let header = table.header.as_ref().map_or(usize::MAX, |header| header.line);
        if line < table.start {
            let reason = if line < header { Reason::AboveHeader } else { Reason::AboveRows };
            if line != header && line > options.header.unwrap_or(0) {
                check_stray(&record, table, &mut strays_above)?;
            }
            left_out.add(reason, (line != header && width > 0).then_some(line));
            continue;
        }
        let is_blank = width == 0
            && !(table.width == 1 && record.is_quoted_nothing())
            && !(options.allow_missing && record.has_delimiter());
        // Bare delimiters count wherever they are, and an empty line only between other rows.
        let empty_lines = next_line.unwrap_or(line)..line;
        let follows_row = last_row.as_ref().is_some_and(|row: &Record| row.last_line + 1 == line);
        let end = left_out.0.get(&Reason::BelowTable).map(|lines| lines.0);
        if end.is_none() && record.is_comment() && table.pattern.role(&record) == Role::Words {
            left_out.add(Reason::Comment, [line]);
            next_line = Some(record.last_line + 1);
        } else if end.is_some()
            || last_row.is_some() && ends_table(&record, follows_row, table, options)
        {
            let pattern = &table.pattern;
            ensure!(
                pattern.role(&record) != Role::Row || pattern.may_be_metadata(&record),
                "line {0} is not a row of the table, but line {line} below it is; remove line {0}, or give `--header LINE` to read a second table",
                end.unwrap_or(line)
            );
            check_stray(&record, table, &mut strays_below)?;
            left_out.add(Reason::BelowTable, (width > 0).then_some(line));
        } else if is_blank && record.has_delimiter() {
            left_out.add(Reason::Blank, empty_lines.chain([line]));
            next_line = Some(record.last_line + 1);
        } else if !is_blank {
            left_out.add(Reason::Blank, empty_lines);
            next_line = Some(record.last_line + 1);
            if repeats_header(&record, table) {
                left_out.add(Reason::RepeatedHeader, [line]);
                continue;
            }
            totals += usize::from(is_total(&record));
            last_row.replace(record).as_ref().map(&mut add_row).transpose()?;
            progress.advance(records.bytes_read() - done);
            done = records.bytes_read();
        }
    }
    match last_row {
        Some(row) if totals == 1 && is_total(&row) => left_out.add(Reason::Total, [row.line]),
        row => row.as_ref().map_or(Ok(()), add_row)?,
    }
    notes.extend(left_out.notes(table));
    let undecodable = |line| format!("line {line} {}", encoding_advice(options));
    notes.extend(records.first_undecodable.map(undecodable));
    Ok((cells.into_inner().context(NO_ROOM)?, rows))
}

/// Whether a legend starts here. It has no row's figures, and a blank line or its shape sets it apart.
fn ends_table(record: &Record, follows_row: bool, table: &Table, options: &CsvOptions) -> bool {
    let is_aligned = record.fields.len() == table.pattern.cells();
    if follows_row && is_aligned && !record.cell(1).is_empty() || record.width() == 0 {
        return false;
    }
    match table.pattern.role(record) {
        Role::Row => !follows_row && table.pattern.may_be_metadata(record),
        Role::Gap => !is_aligned && (!follows_row || !options.allow_missing),
        _ if repeats_header(record, table) => false,
        Role::Words | Role::Metadata => !follows_row || !is_aligned || record.width() < table.width,
    }
}

fn is_total(record: &Record) -> bool {
    let label = record.cells().find(|cell| !cell.is_empty()).unwrap_or_default();
    is_among(label.trim_end_matches(':'), &["total", "totals", "grand total"])
}

/// As a logger writes it when it starts again.
fn repeats_header(record: &Record, table: &Table) -> bool {
    table.header.as_ref().is_some_and(|header| header.fields == record.fields)
        && table.pattern.role(record) == Role::Words
}

/// Refuses a pair of quotes that hides rows inside one cell.
fn check_quotes(record: &Record, table: &Table, options: &CsvOptions) -> Result<()> {
    let (first, last) = (record.line, record.last_line);
    if first == last || first < options.header.unwrap_or(0) {
        return Ok(());
    }
    let is_row = |line: &Record| {
        line.fields.len() >= table.pattern.width() && table.pattern.role(line) == Role::Row
    };
    let rows = record.split_lines(table.delimiter).into_iter().filter(is_row).count();
    ensure!(
        rows <= usize::from(is_row(record)),
        "a quote on line {first} is closed on line {last}, which joins rows into one cell; remove those quotes, or close each on its own line"
    );
    Ok(())
}

/// Refuses a row that was written another way, whose numbers would pass for text.
fn check_dialect(record: &Record, table: &Table) -> Result<()> {
    let line = record.line;
    for delimiter in DELIMITERS.into_iter().chain([b' ']) {
        let cut = record.recut(table.delimiter, delimiter);
        let is_prose = delimiter == b' ' && Cell::new(cut.cell(0), &[]).is_text();
        ensure!(
            cut.fields == record.fields || is_prose || !table.pattern.fits(&cut),
            "line {line} looks like a row, but has another delimiter or is quoted whole; write all rows alike"
        );
    }
    Ok(())
}

/// Refuses to leave out a row, or more numbers than a title or a legend has. `count` is of the
/// lines with numbers so far.
fn check_stray(record: &Record, table: &Table, count: &mut usize) -> Result<()> {
    check_dialect(record, table)?;
    let line = record.line;
    let mut words = record.cells().flat_map(|text| text.split([' ', ',', ';', '|', '\t', '=']));
    let has_number = words.any(|word| cell::parse(word).is_some());
    *count += usize::from(has_number && !record.cell(0).starts_with('#'));
    let advice = if line < table.start {
        "give `--header LINE` to leave out all that is above that line"
    } else {
        "remove them"
    };
    ensure!(
        *count <= MAX_STRAY_LINES,
        "line {line} and {MAX_STRAY_LINES} before it hold numbers, but are not rows of the table; correct them, or {advice}"
    );
    Ok(())
}

fn check_width(record: &Record, table: &Table, source: &Source) -> Result<()> {
    let (width, is_spaced) = (record.width(), table.delimiter == b' ');
    if width < table.pattern.width() {
        check_dialect(record, table)?;
    }
    // After a last number, a remark shows that no cell was pushed out of its column.
    let has_remark = || {
        table.pattern.width() == table.width
            && record.cells().skip(table.width).all(|text| !text.contains(char::is_numeric))
    };
    let advice = match width.cmp(&table.width) {
        Ordering::Greater if has_remark() && !source.tensors.is_empty() => return Ok(()),
        Ordering::Greater if has_remark() => "give `--column` for each column to read",
        Ordering::Greater if table.delimiter == b',' => {
            "if its commas are decimal, give `--decimal comma`"
        }
        Ordering::Greater => "correct the line",
        Ordering::Less if record.hides_gaps => {
            "write `nan` in each gap, or put a list that wraps on one line"
        }
        Ordering::Less if is_spaced && source.csv.delimiter.is_none() => {
            "give `--delimiter ' ' --allow-missing` if only its last cells are missing"
        }
        _ => return Ok(()),
    };
    bail!(
        "line {} has {}, but the table has {}; {advice}",
        record.line,
        counted(width, "cell"),
        table.width
    )
}

impl LeftOut {
    fn add(&mut self, reason: Reason, lines: impl IntoIterator<Item = usize>) {
        for line in lines {
            let (_, last, count) = self.0.entry(reason).or_insert((line, line, 0));
            (*last, *count) = (line, *count + 1);
        }
    }

    fn notes(&self, table: &Table) -> impl Iterator<Item = String> {
        self.0.iter().map(|(reason, &(first, last, count))| {
            let lines = if count == 1 {
                format!("line {first}")
            } else {
                format!("lines {first} to {last}")
            };
            let among = |noun| {
                format!(
                    "left out {} among the values, the first on line {first}",
                    counted(count, noun)
                )
            };
            match (reason, table.header.as_ref().map(|header| header.line)) {
                (Reason::AboveHeader | Reason::AboveRows, Some(header)) => {
                    format!("left out the text in {lines}; line {header} is the header")
                }
                (Reason::AboveHeader | Reason::AboveRows, None) => {
                    format!("left out the text in {lines}; there is no header")
                }
                (Reason::Blank, _) => among("blank row"),
                (Reason::Comment, _) => among("comment"),
                (Reason::RepeatedHeader, _) => among("repeated header"),
                (Reason::Total, _) => format!("left out the total in {lines}"),
                (Reason::BelowTable, _) => format!("left out the text in {lines}, below the table"),
            }
        })
    }
}
