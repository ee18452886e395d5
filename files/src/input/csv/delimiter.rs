//! Chooses the delimiter from a file's first records. A wrong choice leaves numbers joined in a
//! cell, which is refused when the columns are checked.

use std::fs::File;

use anyhow::{Result, bail, ensure};

use super::cell::{Cell, may_be_grouped};
use super::pattern::RowPattern;
use super::records::{Record, Records};
use crate::source::{CsvOptions, DecimalMark};

const SAMPLE_RECORDS: usize = 1000;
const SAMPLE_BYTES: usize = 1 << 18;
/// The last wins a tie: `1,5;2,5` has two numbers either way.
pub const DELIMITERS: [u8; 4] = *b",|\t;";

/// A file's first records that are not blank, from the header on if that is given.
pub struct Sample {
    pub delimiter: u8,
    pub records: Vec<Record>,
    /// What ended the sample early.
    fault: Option<anyhow::Error>,
}

impl Sample {
    /// Cut at the given delimiter, or else at the one that suits the file best.
    pub fn read(file: &File, options: &CsvOptions) -> Result<Self> {
        let sample = match options.delimiter {
            Some(delimiter) => Self::cut(file, delimiter, options),
            None => Self::best(file, options)?,
        };
        sample.fault.map_or(Ok(Self { fault: None, ..sample }), Err)
    }

    fn cut(file: &File, delimiter: u8, options: &CsvOptions) -> Self {
        let mut sample = Vec::new();
        let mut read = || {
            let (mut records, mut start) = (Records::new(file, delimiter, options)?, 0);
            while sample.len() < SAMPLE_RECORDS
                && (sample.len() < 4 || records.bytes_read() - start < SAMPLE_BYTES)
                && let Some(record) = records.next()?
            {
                if record.line < options.header.unwrap_or(0) {
                    start = records.bytes_read();
                } else if record.width() > 0 {
                    sample.push(record);
                }
            }
            Ok(())
        };
        Self { delimiter, fault: read().err(), records: sample }
    }

    fn best(file: &File, options: &CsvOptions) -> Result<Self> {
        let samples = DELIMITERS.into_iter().map(|delimiter| Self::cut(file, delimiter, options));
        let best = samples.max_by_key(|sample| sample.score(options)).expect("there are four");
        let spaced = Self::cut(file, b' ', options);
        Ok(if spaced.suits_better_than(&best, options)? { spaced } else { best })
    }

    /// Of a sample cut at spaces. Text has spaces too, so they separate cells only in rows that
    /// have no other delimiter.
    fn suits_better_than(&self, other: &Self, options: &CsvOptions) -> Result<bool> {
        let has = |row: &Record, byte: u8| row.fields.as_slice().contains(char::from(byte));
        let is_figures = |row: &Record| !row.cells().any(|text| Cell::new(text, &[]).is_text());
        let may_be_decimal = match options.decimal {
            Some(mark) => mark == DecimalMark::Comma,
            None => self.records.iter().filter(|row| has(row, b',')).all(is_figures),
        };
        let others = &DELIMITERS[usize::from(may_be_decimal)..];
        let rows = self.clean_rows().filter(|row| !others.iter().any(|&byte| has(row, byte)));
        let rows = Vec::from_iter(rows);
        let weight = |rows: &[&Record]| {
            RowPattern::find(rows.iter().copied(), options).map(|(pattern, _)| pattern.weight)
        };
        if weight(&rows) <= weight(&Vec::from_iter(other.clean_rows())) {
            return Ok(false);
        }

        let is_grouped = |row: &&Record| {
            let wholes = row.cells().map(|cell| cell.split(['.', ',']).next().unwrap_or(cell));
            row.cells().zip(wholes.skip(1)).all(|(a, b)| may_be_grouped(&format!("{a} {b}")))
        };
        ensure!(
            !rows.iter().all(is_grouped) || !rows.iter().any(|row| row.has_delimiter()),
            "the spaces in line {} could separate cells or thousands; give `--delimiter ' '`, or save the file with no thousands separators",
            rows[0].line
        );
        if let (None, Some(row)) = (options.decimal, rows.iter().find(|row| has(row, b','))) {
            bail!(
                "the delimiter in line {} could be the space, with decimal commas, or the comma; give `--decimal comma` or `--delimiter ,`",
                row.line
            );
        }
        Ok(true)
    }

    /// The best delimiter cuts all records alike, and uncovers the most numbers, or else cells.
    fn score(&self, options: &CsvOptions) -> impl Ord + use<> {
        let (mut all, mut numbers, mut as_asked) = (0, 0, 0);
        for text in self.records.iter().flat_map(|record| &record.fields) {
            all += 1;
            if let Cell::Number(_, mark) = Cell::new(text.trim(), &[]) {
                numbers += 1;
                as_asked += usize::from(mark.is_some() && mark == options.decimal);
            }
        }
        let is_usual =
            |row: &Record| row.has_delimiter() && row.fields.len() * self.records.len() == all;
        let is_even = self.records.iter().all(is_usual);
        (as_asked, is_even && numbers > 0, numbers, if numbers == 0 { all } else { 0 })
    }

    /// The records that have a number, and nothing that only looks like one.
    fn clean_rows(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| {
            let cells = || record.cells().map(|text| Cell::new(text, &[]));
            cells().any(Cell::is_number) && !cells().any(|cell| matches!(cell, Cell::Malformed))
        })
    }
}
