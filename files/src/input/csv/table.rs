//! Finds where the table in a CSV file starts, and which line names its columns.

use std::fs::File;

use anyhow::{Context, Result, bail, ensure};

use super::cell::{self, Cell};
use super::delimiter::Sample;
use super::pattern::{Role, RowPattern};
use super::records::Record;
use crate::source::{CsvOptions, DecimalMark};

const MAX_COLUMNS: usize = 1 << 16;

pub struct Table<'a> {
    pub delimiter: u8,
    pub header: Option<Record>,
    /// The line after all that is above the rows.
    pub start: usize,
    /// The first line of values.
    pub first_line: usize,
    pub width: usize,
    pub pattern: RowPattern<'a>,
}

/// The indices in the sample of the header, and of the first row.
type Top = (Option<usize>, usize);

impl<'a> Table<'a> {
    pub fn find(file: &File, options: &'a CsvOptions, notes: &mut Vec<String>) -> Result<Self> {
        let Sample { delimiter, records: mut sample, .. } = Sample::read(file, options)?;
        let given = options.header.filter(|&line| line > 0);
        if let Some(line) = given {
            let is_there = sample.first().is_some_and(|record| record.line == line);
            ensure!(is_there, "line {line} holds no header");
        }
        ensure!(!sample.is_empty(), "it is empty");
        let below = &sample[usize::from(given.is_some())..];
        let (pattern, typical) =
            RowPattern::find(below, options).with_context(|| no_numbers(&sample))?;
        // R quotes its names, and has none above the rows' names.
        if let [names, row, ..] = &mut sample[..]
            && matches!(delimiter, b' ' | b'\t')
            && (names.starts_with_quote && pattern.role(names) != Role::Row)
            && (row.starts_with_quote && pattern.fits(row))
            && names.fields.len() + 1 == row.fields.len()
        {
            names.fields = [""].into_iter().chain(&names.fields).collect();
        }
        let search = Search { sample: &sample, pattern: &pattern, delimiter, options };
        let (header, start) = match options.header {
            None => search.guess_top(typical)?,
            Some(0) => (None, search.skip_titles(search.first_row(typical))),
            // Units may follow.
            Some(_) => (Some(0), (1..).find(|&at| search.role(at) != Role::Words).unwrap_or(1)),
        };

        let (header, rows) = (header.map(|at| sample[at].uncommented(delimiter)), &sample[start..]);
        let width = header.as_ref().map_or_else(|| search.width(rows), Record::width);
        ensure!(width <= MAX_COLUMNS, "it has {width} columns; the limit is {MAX_COLUMNS}");
        let is_unnamed = options.header.is_none() && header.is_none();
        if is_unnamed && (may_be_names(rows) || has_corner(&rows[0], width)) {
            let line = rows[0].line;
            notes.push(format!(
                "line {line} was read as values; give `--header {line}` if it names the columns"
            ));
        }
        let is_pair = |row: &Record| {
            row.fields.len() == 2
                && cell::parse(&format!("{},{}", &row.fields[0], &row.fields[1])).is_some()
        };
        let is_guessed = options.delimiter.is_none() && options.decimal.is_none();
        if header.is_none() && delimiter == b',' && is_guessed && rows.iter().all(is_pair) {
            notes.push("read two columns of whole numbers; give `--decimal comma` if they are one column of decimals".into());
        }
        let start = sample[..start].last().map_or(1, |record| record.last_line + 1);
        let first_line = rows.first().map_or(start, |row| row.line);
        Ok(Self { delimiter, header, start, first_line, width, pattern })
    }
}

/// Why the sample has no number, by its likeliest cell.
fn no_numbers(sample: &[Record]) -> String {
    let cells = || sample.iter().flat_map(|row| row.cells().map(|text| (row.line, text)));
    let malformed = cells().find(|(_, text)| matches!(Cell::new(text, &[]), Cell::Malformed));
    match malformed.or_else(|| cells().find(|cell| cell.0 > sample[0].line)) {
        _ if cells().any(|(_, text)| text.contains('\0')) => {
            "it is not UTF-8 text; if it is text, give `--encoding`, such as `--encoding utf-16le`"
                .into()
        }
        Some((line, text)) => format!(
            "it has no column of numbers: line {line}: {:?} is not a number; give `--delimiter` if it is several cells, or `--header` if the table starts far below",
            String::from_iter(text.chars().take(40))
        ),
        None => "it has no rows of numbers".into(),
    }
}

fn has_mark(record: &Record) -> bool {
    record.cells().any(|text| matches!(Cell::new(text, &[]), Cell::Number(_, Some(_))))
}

/// Whether the first row has only whole numbers, as years or wavelengths are, above fractions.
fn may_be_names(rows: &[Record]) -> bool {
    rows[0].has_delimiter() && !has_mark(&rows[0]) && rows.iter().any(has_mark)
}

/// Whether it could be a header such as `country,2019,2020`: a word or nothing names a column of
/// labels, and no later name is missing.
fn has_corner(row: &Record, width: usize) -> bool {
    let cells = || row.cells().take(width);
    cells().any(|text| text.is_empty() || Cell::new(text, &[]).is_text())
        && !cells().skip_while(|text| text.is_empty()).any(str::is_empty)
}

struct Search<'a> {
    sample: &'a [Record],
    pattern: &'a RowPattern<'a>,
    delimiter: u8,
    options: &'a CsvOptions,
}

impl Search<'_> {
    fn role(&self, index: usize) -> Role {
        self.sample.get(index).map_or(Role::Gap, |record| self.pattern.role(record))
    }

    /// Whether the line has as many cells as a row.
    fn is_aligned(&self, index: usize) -> bool {
        self.sample[index].uncommented(self.delimiter).fields.len() == self.pattern.cells()
    }

    /// Whether no blank line follows it.
    fn is_adjacent(&self, index: usize) -> bool {
        self.sample[index].last_line + 1 == self.sample[index + 1].line
    }

    /// The start of the run of lines that ends before `end`, and that all pass the test.
    fn run_start(&self, end: usize, test: impl Fn(usize) -> bool) -> usize {
        (0..end).rfind(|&index| !test(index)).map_or(0, |index| index + 1)
    }

    fn first_row(&self, typical: usize) -> usize {
        self.run_start(typical, |index| {
            let is_set_apart =
                self.pattern.may_be_metadata(&self.sample[index]) && !self.is_adjacent(index);
            matches!(self.role(index), Role::Row | Role::Gap) && !is_set_apart
        })
    }

    /// With no header above it, a lone cell of text is a title, and not a row with gaps.
    fn skip_titles(&self, start: usize) -> usize {
        let is_title = |index: usize| {
            let record = &self.sample[index];
            self.role(index) == Role::Gap
                && record.width() == 1
                && !matches!(Cell::new(record.cell(0), &[]), Cell::Missing)
        };
        (start..).find(|&index| !is_title(index)).unwrap_or(start)
    }

    /// Of a table with no header: up to the last cell that any row needs.
    fn width(&self, rows: &[Record]) -> usize {
        let is_row = |row: &&Record| self.pattern.role(row) == Role::Row;
        let aligned =
            rows.iter().filter(is_row).filter(|row| row.fields.len() == self.pattern.cells());
        aligned.map(Record::width).max().unwrap_or(0)
    }

    fn guess_top(&self, typical: usize) -> Result<Top> {
        let first = self.first_row(typical);
        let is_full_metadata = |index| self.role(index) == Role::Metadata && self.is_aligned(index);
        let labelled = self.run_start(first, is_full_metadata);
        // Below a full header, what looks like metadata is a row with a word in it.
        let names = labelled.checked_sub(1).filter(|&above| {
            let is_full = self.sample[above].filled() >= self.pattern.width();
            self.role(above) == Role::Words && (labelled == first || is_full)
        });
        let top = match names.map(|last| self.header(last, first)).transpose()?.flatten() {
            Some(header) => (Some(header), labelled),
            None => self.top_without_names(self.skip_titles(first))?,
        };
        (0..top.1)
            .filter(|&at| Some(at) != top.0)
            .try_for_each(|at| self.check_skipped(at, top))?;
        Ok(top)
    }

    /// Refuses to leave out a line that could as well be a row.
    fn check_skipped(&self, index: usize, (header, start): Top) -> Result<()> {
        let (record, line) = (&self.sample[index], self.sample[index].line);
        if let Some(header) = header.filter(|&header| header < index)
            && let Some(word) = self.pattern.failed_reading(record)
        {
            bail!(
                "line {line} could be units, or a row; give `--missing {word:?}` if that stands for no value, or `--header {}` to leave the line out",
                self.sample[header].line
            );
        }
        let numbers = record.cells().filter(|text| Cell::new(text, &[]).is_number()).count();
        if numbers == 0 || !self.is_aligned(index) || record.filled() < self.pattern.width().min(2)
        {
            return Ok(());
        }
        let is_labelled = Cell::new(record.cell(0), &[]).is_text();
        match self.role(index) {
            Role::Row if !is_labelled || record.filled() >= self.pattern.cells() => {
                let words = self.sample[header.unwrap_or(start - 1)].line;
                bail!(
                    "line {words} has text where the lines around it have numbers; give `--missing` with the text that stands for no value, or `--header {words}` to leave out all that is above it"
                )
            }
            Role::Metadata if header.is_none() && !record.is_comment() => {
                ensure!(
                    numbers == 1 && !has_mark(record),
                    "line {line}: {:?} is not a number; give `--header {line}` if that line names the columns, or `--header 0` if it is metadata",
                    record.cell(0)
                );
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Where the first row could be a header that has no words.
    fn top_without_names(&self, start: usize) -> Result<Top> {
        let (row, line) = (&self.sample[start], self.sample[start].line);
        // pandas numbers the columns, after an empty cell above its index.
        let is_counted =
            |skip| row.cells().skip(skip).zip(0_u32..).all(|(c, n)| c == n.to_string());
        if row.cell(0).is_empty() && is_counted(1) {
            return Ok((Some(start), start + 1));
        }
        let could_be = if self.role(start) == Role::Gap && !Cell::new(row.cell(0), &[]).is_text() {
            "missing values or the columns' names"
        } else if is_counted(0) && may_be_names(&self.sample[start..]) {
            "values or the columns' numbers"
        } else {
            return Ok((None, start));
        };
        bail!(
            "line {line} could be {could_be}: give `--header {line}`, or `--header 0` if there is none"
        )
    }

    /// The header, among the lines of words that end at `last`. The rows start at `first_row`.
    fn header(&self, last: usize, first_row: usize) -> Result<Option<usize>> {
        let sample = self.sample;
        let is_alike = |index: usize| {
            // Between spaces, the units of some columns make a shorter line than the names.
            let is_as_long = sample[index].fields.len() == sample[last].fields.len()
                || self.delimiter == b' '
                    && self.is_aligned(index)
                    && !self.is_aligned(last)
                    && !sample[index].is_comment();
            self.role(index) == Role::Words && self.is_adjacent(index) && is_as_long
        };
        let first = self.run_start(last, is_alike);
        // Names come before units, and fill at least as many cells.
        let fullest = (first..=last).rev().max_by_key(|&index| sample[index].filled());
        let is_units = first < last
            && sample[last - 1].filled() == sample[last].fields.len()
            && sample[last].cells().all(cell::is_unit);
        let header = match fullest.filter(|&index| index < last && !self.is_title(index, last)) {
            // Two cells could be a key and its value, and one a title.
            Some(index) if sample[index].filled() > 2 => index,
            _ if is_units && !sample[last - 1].is_comment() && sample[last].has_delimiter() => {
                last - 1
            }
            Some(index) => bail!(
                "lines {0} and {1} could each be the header: give `--header {0}` or `--header {1}`",
                sample[index].line,
                sample[last].line
            ),
            None => last,
        };
        Ok(self.names_all_columns(header, first_row)?.then_some(header))
    }

    /// Whether a line that is as full as the one at `names` is plainly not the header.
    fn is_title(&self, index: usize, names: usize) -> bool {
        let (title, name) = (self.sample[index].cell(0), self.sample[names].cell(0));
        // Over one column, a title and a name must be told from a name and a damaged value.
        let is_sentence =
            title.contains(' ') && !name.contains(|c: char| c == '#' || c.is_numeric());
        let is_in_metadata = (0..index).any(|above| self.role(above) == Role::Metadata);
        match self.sample[index].filled() {
            1 => is_sentence || title.starts_with('#'),
            2 => is_in_metadata || title.starts_with('#'),
            _ => title.starts_with('#') && !name.starts_with('#'),
        }
    }

    /// A line with too few names is a title, unless decimal commas could have cut the rows.
    fn names_all_columns(&self, header: usize, first_row: usize) -> Result<bool> {
        let (names, rows) = (&self.sample[header], &self.sample[first_row..]);
        if self.delimiter == b' ' && self.options.delimiter.is_none() {
            // Names with spaces in them cannot be matched with their columns.
            return Ok(self.is_aligned(header));
        }
        if names.width() >= self.pattern.width() {
            return Ok(true);
        }
        let is_cut = |row: &Record| {
            let has_point =
                |text| matches!(Cell::new(text, &[]), Cell::Number(_, Some(DecimalMark::Point)));
            row.width() <= 2 * names.width() && !row.cells().any(has_point)
        };
        let may_be_decimal =
            self.delimiter == b',' && self.options.delimiter.is_none() && rows.iter().all(is_cut);
        let is_title = names.width() == 1 || names.cell(0).starts_with('#');
        ensure!(
            is_title && !may_be_decimal,
            "line {} has more cells than line {1} has names: give `--decimal comma` if the commas are decimal, or `--header 0` if line {1} is a title",
            rows.iter().find(|row| row.width() > names.width()).unwrap_or(names).line,
            names.line
        );
        Ok(false)
    }
}
