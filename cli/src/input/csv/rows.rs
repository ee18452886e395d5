//! Reads the table's rows, and accounts for every other line.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result, bail, ensure};

use super::Options;
use super::column::Column;
use super::pattern::Role;
use super::records::{Record, Records};
use super::table::Table;
use crate::disk;
use crate::output::counted;
use crate::progress::Progress;

const NO_ROOM: &str = "cannot keep its numbers in a temporary file";

/// Lines of one kind that were left out.
#[derive(Default)]
struct Lines {
    first: usize,
    last: usize,
    count: usize,
}

impl Lines {
    fn extend(&mut self, lines: impl Iterator<Item = usize>) {
        for line in lines {
            self.first = if self.count == 0 { line } else { self.first };
            (self.last, self.count) = (line, self.count + 1);
        }
    }

    fn describe(&self) -> Option<String> {
        match self.count {
            0 => None,
            1 => Some(format!("line {}", self.first)),
            _ => Some(format!("lines {} to {}", self.first, self.last)),
        }
    }
}

#[derive(Default)]
struct LeftOut {
    above_header: Lines,
    below_header: Lines,
    blank: Lines,
    repeated_headers: Lines,
    total: Lines,
    below_table: Lines,
}

/// Every cell of the table as an `f32` in a scratch file, and how many rows there are.
pub fn read(
    file: &File,
    table: &Table,
    options: &Options,
    columns: &mut [Column],
    notes: &mut Vec<String>,
) -> Result<(File, usize)> {
    let progress = Progress::new("parsing", file.metadata()?.len() as usize);
    let mut records = Records::new(file, table.delimiter, options)?;
    let (mut cells, mut rows, mut done) = (BufWriter::new(disk::scratch()?), 0, 0);
    let mut add_row = |record: &Record| {
        check_width(record, table, options)?;
        for (index, column) in columns.iter_mut().enumerate() {
            let value = column.add(record.line, record.cell(index), options);
            cells.write_all(&value.to_le_bytes()).context(NO_ROOM)?;
        }
        rows += 1;
        anyhow::Ok(())
    };
    // Each row waits for the next, since the last may be a total.
    let (mut left_out, mut last_row, mut next_line) = (LeftOut::default(), None, None);
    let mut totals = 0;
    while let Some(record) = records.next()? {
        let (line, width) = (record.line, record.width());
        check_quotes(&record, table, options)?;
        if line < table.start {
            left_out.add_above(&record, table);
            continue;
        }
        let is_blank = width == 0
            && !(table.width == 1 && record.is_quoted_nothing())
            && !(options.allow_missing && record.has_delimiter());
        // Bare delimiters count wherever they are, and an empty line only between other rows.
        let empty_lines = next_line.unwrap_or(line)..line;
        let follows_row = last_row.as_ref().is_some_and(|row: &Record| row.last_line + 1 == line);
        if left_out.below_table.count > 0
            || last_row.is_some() && ends_table(&record, follows_row, table, options)
        {
            left_out.add_below(&record, table)?;
        } else if is_blank && record.has_delimiter() {
            left_out.blank.extend(empty_lines.chain([line]));
            next_line = Some(record.last_line + 1);
        } else if !is_blank {
            left_out.blank.extend(empty_lines);
            next_line = Some(record.last_line + 1);
            if repeats_header(&record, table) {
                left_out.repeated_headers.extend([line].into_iter());
                continue;
            }
            totals += usize::from(is_total(&record));
            last_row.replace(record).as_ref().map(&mut add_row).transpose()?;
            progress.advance(records.bytes_read() - done);
            done = records.bytes_read();
        }
    }
    match last_row {
        Some(row) if totals == 1 && is_total(&row) => left_out.total.extend([row.line].into_iter()),
        row => row.as_ref().map_or(Ok(()), add_row)?,
    }
    notes.extend(left_out.notes(table));
    notes.extend(
        records.first_undecodable.map(|line| format!("line {line} {}", options.not_text())),
    );
    Ok((cells.into_inner().context(NO_ROOM)?, rows))
}

/// Whether a legend starts here. It has no row's figures, and a blank line or its shape sets it apart.
fn ends_table(record: &Record, follows_row: bool, table: &Table, options: &Options) -> bool {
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
    let label = label.trim_end_matches(':');
    ["total", "totals", "grand total"].iter().any(|word| word.eq_ignore_ascii_case(label))
}

/// As a logger writes it when it starts again.
fn repeats_header(record: &Record, table: &Table) -> bool {
    table.header.as_ref().is_some_and(|header| header.fields == record.fields)
        && table.pattern.role(record) == Role::Words
}

/// Refuses a pair of quotes that hides rows inside one cell.
fn check_quotes(record: &Record, table: &Table, options: &Options) -> Result<()> {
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

fn check_width(record: &Record, table: &Table, options: &Options) -> Result<()> {
    let (line, width) = (record.line, record.width());
    let cells =
        || format!("line {line} has {}, but the table has {}", counted(width, "cell"), table.width);
    ensure!(width <= table.width, "{}; if its commas are decimal, give `--decimal comma`", cells());
    // Between spaces, a short row does not show which of its cells are empty.
    ensure!(
        width == table.width || table.delimiter != b' ' || options.delimiter.is_some(),
        "{}; give `--delimiter ' ' --allow-missing` if only its last cells are missing",
        cells()
    );
    Ok(())
}

impl LeftOut {
    fn add_above(&mut self, record: &Record, table: &Table) {
        let header = table.header.as_ref().map_or(usize::MAX, |header| header.line);
        let lines =
            if record.line < header { &mut self.above_header } else { &mut self.below_header };
        lines.extend(
            (record.line != header && record.width() > 0).then_some(record.line).into_iter(),
        );
    }

    fn add_below(&mut self, record: &Record, table: &Table) -> Result<()> {
        if table.pattern.role(record) == Role::Row && !table.pattern.may_be_metadata(record) {
            bail!(
                "line {0} is not a row of the table, but line {1} below it is; remove line {0}, or give `--header LINE` to read a second table",
                self.below_table.first,
                record.line
            );
        }
        self.below_table.extend((record.width() > 0).then_some(record.line).into_iter());
        Ok(())
    }

    fn notes(&self, table: &Table) -> impl Iterator<Item = String> {
        let above = [&self.above_header, &self.below_header].map(Lines::describe);
        let above = Vec::from_iter(above.into_iter().flatten()).join(" and ");
        let header =
            table.header.as_ref().map(|header| format!("line {} is the header", header.line));
        let header = header.unwrap_or("there is no header".into());
        let among = |lines: &Lines, noun| {
            let (count, first) = (counted(lines.count, noun), lines.first);
            (lines.count > 0)
                .then(|| format!("left out {count} among the values, the first on line {first}"))
        };
        let notes = [
            (!above.is_empty()).then(|| format!("left out the text in {above}; {header}")),
            among(&self.blank, "blank row"),
            among(&self.repeated_headers, "repeated header"),
            self.total.describe().map(|line| format!("left out the total in {line}")),
            self.below_table
                .describe()
                .map(|lines| format!("left out the text in {lines}, below the table")),
        ];
        notes.into_iter().flatten()
    }
}
