//! What a column held, and whether all of its numbers were read.

use anyhow::{Result, bail};

use super::cell::{Cell, is_among, is_usual_marker, may_be_grouped};
use crate::source::{CsvOptions, DecimalMark};

/// How many characters of a cell a message shows.
const SHOWN: usize = 40;
/// The labels of the rows that spreadsheets add below a table.
const SUMMARIES: &[&str] =
    &["sum", "average", "avg", "mean", "median", "count", "std", "stdev", "stddev", "std dev"];
/// These may follow one, but are names as well.
const AFTER_SUMMARY: &[&str] = &["min", "max", "minimum", "maximum", "sd", "n", "total", ""];

/// The first cell of a kind: its line and its text.
type First = Option<(usize, String)>;

#[derive(Default)]
pub struct Column {
    pub name: String,
    numbers: usize,
    malformed: usize,
    texts: usize,
    first_finite: First,
    first_malformed: First,
    first_unreadable: First,
    first_missing: First,
    /// The first of [`SUMMARIES`], and whether it came first or before an ordinary label.
    first_summary: First,
    is_summary_a_label: bool,
    /// The sum of the numbers, and the last of them with its line.
    sum: f64,
    last: (usize, f64),
    /// By [`DecimalMark`].
    first_marked: [First; 2],
    /// By [`DecimalMark`]: whether a number has it where it cannot be separating thousands.
    is_decimal: [bool; 2],
    /// The least and greatest of the values that look like no marker for a missing value.
    range: Option<(f32, f32)>,
    /// Those that do, and that lay outside that range when they came.
    markers: Vec<(f32, String)>,
}

impl Column {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// The cell's value, or NaN.
    pub fn add(&mut self, line: usize, text: &str, options: &CsvOptions) -> f32 {
        let remember = |first: &mut First| {
            first.get_or_insert_with(|| (line, text.chars().take(SHOWN).collect()));
        };
        let label = text.trim_end_matches(':');
        if is_among(label, SUMMARIES) {
            remember(&mut self.first_summary);
            self.is_summary_a_label |= self.texts + self.malformed == 0;
        } else if self.first_summary.is_some() {
            self.is_summary_a_label |= !is_among(label, AFTER_SUMMARY);
        }
        match Cell::new(text, &options.missing) {
            Cell::Number(value, mark) => {
                self.numbers += 1;
                if let Some(mark) = mark {
                    remember(&mut self.first_marked[mark as usize]);
                    let is_decimal = &mut self.is_decimal[mark as usize];
                    *is_decimal = *is_decimal || !may_be_grouped(text);
                }
                if value.is_finite() {
                    remember(&mut self.first_finite);
                    self.extend_range(value, text);
                    (self.sum, self.last) = (self.sum + f64::from(value), (line, value.into()));
                }
                return value;
            }
            Cell::Missing => remember(&mut self.first_missing),
            Cell::Malformed => {
                self.malformed += 1;
                remember(&mut self.first_malformed);
                remember(&mut self.first_unreadable);
            }
            Cell::Date | Cell::Text => {
                self.texts += 1;
                remember(&mut self.first_unreadable);
            }
        }
        f32::NAN
    }

    fn extend_range(&mut self, value: f32, text: &str) {
        const MAX_MARKERS: usize = 8;
        let (low, high) = self.range.unwrap_or((f32::INFINITY, f32::NEG_INFINITY));
        if (low..=high).contains(&value) {
            return;
        }
        if !is_usual_marker(text, value) {
            self.range = Some((low.min(value), high.max(value)));
        } else if self.markers.len() < MAX_MARKERS && self.markers.iter().all(|m| m.0 != value) {
            self.markers.push((value, text.into()));
        }
    }

    /// The usual markers for a missing value that lie far from the column's other values.
    pub fn likely_markers(&self) -> impl Iterator<Item = &str> {
        let is_far = |value: f32| {
            self.range.map_or(value.abs() < 1e6, |(low, high)| {
                let margin = ((high - low) / 2.0).max(value.abs() / 10.0);
                !(low - margin..=high + margin).contains(&value) || (value < 0.0 && low >= 0.0)
            })
        };
        self.markers.iter().filter(move |marker| is_far(marker.0)).map(|marker| &*marker.1)
    }

    pub fn is_numeric(&self) -> bool {
        self.numbers >= (self.texts + self.malformed).max(1)
    }

    pub fn has_decimal(&self, mark: DecimalMark) -> bool {
        self.is_decimal[mark as usize]
    }

    fn place(&self, (line, _): &(usize, String)) -> String {
        format!("line {line}, column {:?}", self.name)
    }

    fn skip_option(&self) -> String {
        format!("`--skip-column {:?}`", self.name)
    }

    /// Of the column that labels the rows. Refuses last rows that sum up the others.
    pub fn check_has_no_summary(&self, columns: &[Self]) -> Result<()> {
        let is_total = |(line, _): &&(usize, String)| {
            columns.iter().any(|Self { numbers, sum, last, .. }| {
                *numbers > 2 && last.0 == *line && (sum / last.1 - 2.0).abs() < 1e-3
            })
        };
        let labelled = self.first_summary.as_ref().filter(|_| !self.is_summary_a_label);
        let summary = labelled.or(self.first_missing.as_ref().filter(is_total));
        if let Some((line, _)) = summary.filter(|_| self.numbers == 0) {
            bail!(
                "line {line} looks like a summary of the rows above it; remove it, or give {} to read it as a row",
                self.skip_option()
            );
        }
        Ok(())
    }

    /// Refuses to leave the column out as text, if that would lose numbers.
    pub fn check_is_text(&self) -> Result<()> {
        let skip = self.skip_option();
        if let (Some(number), Some(text)) = (&self.first_finite, &self.first_unreadable) {
            bail!(
                "{}: {:?} is not a number, but {:?} on line {} is; give {skip} to leave the column out, or `--missing {:?}` if that stands for no value",
                self.place(text),
                text.1,
                number.1,
                number.0,
                text.1
            );
        }
        if let Some(cell) = self.first_malformed.as_ref().filter(|_| self.malformed >= self.texts) {
            bail!(
                "{}: {:?} looks like a number but is not one; write it as a plain number, or give {skip} to leave the column out",
                self.place(cell),
                cell.1
            );
        }
        Ok(())
    }

    /// Refuses a cell that was not read as it was meant. `usual` is the decimal mark that the rest
    /// of the file suggests, and `top` the first line of a table that has no header.
    pub fn check_is_numbers(
        &self,
        options: &CsvOptions,
        usual: Option<DecimalMark>,
        top: Option<usize>,
    ) -> Result<()> {
        if let Some(cell @ (line, text)) = &self.first_unreadable {
            let advice = match Cell::new(text, &[]) {
                Cell::Text => format!("give `--missing {text:?}` if it stands for no value"),
                _ if top == Some(*line) => {
                    format!("give `--header {line}` if that line names the columns")
                }
                _ => "write it with no units or thousands separators".into(),
            };
            bail!(
                "{}: {text:?} is not a number; {advice}, or give {} to leave the column out",
                self.place(cell),
                self.skip_option()
            );
        }
        if let Some(cell) = self.first_missing.as_ref().filter(|_| !options.allow_missing) {
            let what = if cell.1.is_empty() {
                "the cell is empty".into()
            } else {
                format!("{:?} is no value", cell.1)
            };
            bail!("{}: {what}; give `--allow-missing` to read it as NaN", self.place(cell));
        }
        let (cell, mark) = match &self.first_marked {
            [None, None] => return Ok(()),
            [Some(point), Some(comma)] => {
                let (first, second) = (point.min(comma), point.max(comma));
                bail!(
                    "{}: {:?} and {:?} on line {} have different decimal marks, or one separates thousands",
                    self.place(second),
                    second.1,
                    first.1,
                    first.0
                );
            }
            [Some(cell), None] => (cell, DecimalMark::Point),
            [None, Some(cell)] => (cell, DecimalMark::Comma),
        };
        let word = mark.keyword();
        match options.decimal {
            Some(given) if given == mark => Ok(()),
            None if self.has_decimal(mark) || usual == Some(mark) => Ok(()),
            _ => bail!(
                "{}: the {word} in {:?} could be decimal or separate thousands; give `--decimal {word}`, or save the file with no thousands separators",
                self.place(cell),
                cell.1
            ),
        }
    }
}
