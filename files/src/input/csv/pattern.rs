//! What a table's rows look like, which tells them from the lines above and below.

use std::collections::HashMap;

use super::cell::{Cell, is_all_figures};
use super::records::Record;
use crate::source::CsvOptions;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Number,
    Date,
    Text,
    Empty,
}

/// What a line could be.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It has figures where the rows have them.
    Row,
    /// It has figures too, after a word that no row starts with: `Serial,12345`, or a comment.
    Metadata,
    /// It has words and no figures there: a title, names, units or a legend.
    Words,
    /// It has nothing there.
    Gap,
}

/// The kind of each cell in a typical row.
pub struct RowPattern<'a> {
    kinds: Vec<Kind>,
    is_commented: bool,
    /// How much of the sample it accounts for.
    pub weight: usize,
    options: &'a CsvOptions,
}

impl<'a> RowPattern<'a> {
    /// The pattern that holds the most numbers and dates, and the index of the first record that has it.
    pub fn find<'r>(
        sample: impl IntoIterator<Item = &'r Record>,
        options: &'a CsvOptions,
    ) -> Option<(Self, usize)> {
        let mut patterns = HashMap::new();
        for (index, record) in sample.into_iter().enumerate() {
            let kinds = Vec::from_iter(record.cells().map(|text| kind(text, options)));
            let figures = kinds.iter().filter(|kind| matches!(kind, Kind::Number | Kind::Date));
            let figures = if kinds.contains(&Kind::Number) { figures.count() } else { 0 };
            // Metadata starts with a word, and can outnumber the rows of a short table.
            let weight = if kinds[0] == Kind::Text { figures } else { 4 * figures };
            let is_commented = record.is_comment();
            patterns.entry((kinds, is_commented)).or_insert((0, index)).0 += weight;
        }
        let ((kinds, is_commented), (weight, first)) = patterns.into_iter().max_by_key(|p| p.1)?;
        (weight > 0).then_some((Self { kinds, is_commented, weight, options }, first))
    }

    /// How many cells a row has, empty ones included.
    pub fn cells(&self) -> usize {
        self.kinds.len()
    }

    /// How many cells a row has, up to its last number.
    pub fn width(&self) -> usize {
        self.numeric_columns().last().map_or(0, |last| last + 1)
    }

    pub fn numeric_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.kinds.len()).filter(|&column| self.kinds[column] == Kind::Number)
    }

    /// Whether it starts with a word and has another length than the rows. Where rows start with
    /// words too, only a blank line can tell such metadata from a ragged row.
    pub fn may_be_metadata(&self, record: &Record) -> bool {
        kind(record.cell(0), self.options) == Kind::Text && record.fields.len() != self.cells()
    }

    /// Whether it is a row in every respect: no longer or shorter, and no word in a number's place.
    pub fn fits(&self, record: &Record) -> bool {
        (self.width()..=self.cells()).contains(&record.width())
            && self.role(record) == Role::Row
            && self.numeric_columns().all(|at| kind(record.cell(at), self.options) != Kind::Text)
    }

    /// The word in a line of words that could be a row's mark for no value: one that follows a
    /// label as the rows have, or that fills all of their numbers' places.
    pub fn failed_reading<'r>(&self, record: &'r Record) -> Option<&'r str> {
        let words = Vec::from_iter(self.numeric_columns().map(|column| record.cell(column)));
        let is_labelled = self.kinds[0] == Kind::Text && Cell::new(record.cell(0), &[]).is_text();
        let is_repeated = words.len() > 1 && words.iter().all(|word| *word == words[0]);
        let may_be_row = (is_labelled || is_repeated) && !record.cell(0).starts_with('#');
        words.into_iter().find(|word| may_be_row && !word.is_empty())
    }

    pub fn role(&self, record: &Record) -> Role {
        let (start, usual_start) = (record.cell(0), self.kinds[0]);
        let start_kind = kind(start, self.options);
        let is_comment = record.is_comment() && !self.is_commented;
        let is_labelled = start_kind == Kind::Text
            && (is_comment || matches!(usual_start, Kind::Number | Kind::Date))
            && !is_all_figures(start);
        let cells = || self.numeric_columns().map(|column| record.cell(column));
        // A marker for a missing value is a figure in a row, but may be a name in a header.
        let markers = if is_labelled { &[][..] } else { &self.options.missing };
        let is_long_enough = record.fields.len() >= self.width();
        let has_figures = cells().any(|text| {
            Cell::new(text, markers).is_number() || is_long_enough && is_all_figures(text)
        }) || (start_kind, usual_start) == (Kind::Date, Kind::Date)
            && record.has_delimiter();
        match (has_figures, is_labelled) {
            (true, false) => Role::Row,
            (true, true) => Role::Metadata,
            _ if is_labelled || cells().any(|text| kind(text, self.options) != Kind::Empty) => {
                Role::Words
            }
            _ => Role::Gap,
        }
    }
}

fn kind(text: &str, options: &CsvOptions) -> Kind {
    match Cell::new(text, &options.missing) {
        Cell::Number(..) => Kind::Number,
        Cell::Date => Kind::Date,
        Cell::Text | Cell::Malformed => Kind::Text,
        Cell::Missing => Kind::Empty,
    }
}
