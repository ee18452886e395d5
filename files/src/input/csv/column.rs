//! What a column held, and whether all of its numbers were read.

use anyhow::{Result, bail};

use super::cell::{Cell, is_usual_marker, may_be_grouped};
use crate::source::{CsvOptions, DecimalMark};

/// How many characters of a cell a message shows.
const SHOWN: usize = 40;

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

    /// Refuses to leave the column out as text, if that would lose numbers.
    pub fn check_is_text(&self) -> Result<()> {
        const ADVICE: &str = "give `--column` for each column to read";
        if let (Some(number), Some(text)) = (&self.first_finite, &self.first_unreadable) {
            bail!(
                "{}: {:?} is not a number, but {:?} on line {} is; {ADVICE}, or `--missing {:?}` if it stands for no value",
                self.place(text),
                text.1,
                number.1,
                number.0,
                text.1
            );
        }
        if let Some(cell) = self.first_malformed.as_ref().filter(|_| self.malformed >= self.texts) {
            bail!(
                "{}: {:?} looks like a number but is not one; give `--delimiter` if it is several cells, or {ADVICE}",
                self.place(cell),
                cell.1
            );
        }
        Ok(())
    }

    /// Refuses a cell that was not read as it was meant. `usual` is the decimal mark that the rest
    /// of the file suggests.
    pub fn check_is_numbers(&self, options: &CsvOptions, usual: Option<DecimalMark>) -> Result<()> {
        if let Some(cell @ (line, text)) = &self.first_unreadable {
            let is_below_numbers = self.first_finite.as_ref().is_some_and(|first| first.0 < *line);
            let advice = match Cell::new(text, &[]) {
                Cell::Text => format!(
                    "; give `--missing {text:?}` if it stands for no value, or `--header {line}` if the table starts there"
                ),
                _ if is_below_numbers => "; write it with no units or thousands separators".into(),
                _ => format!("; give `--header {line}` if that line names the columns"),
            };
            bail!("{}: {text:?} is not a number{advice}", self.place(cell));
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
