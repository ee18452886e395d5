//! What one cell holds.

use crate::source::DecimalMark;

/// How spreadsheets, R and databases write that there is no value.
const MISSING: &[&str] = &["", "na", "n/a", "#n/a", "null", "none", "-"];
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

#[derive(Clone, Copy)]
pub enum Cell {
    /// Rounded to odd, and with its decimal mark if it has one.
    Number(f32, Option<DecimalMark>),
    Missing,
    /// Looks like a number and cannot be read as one, such as `1 234`, `12%` or `2.5 V`.
    Malformed,
    /// Digits in groups: a date, a time of day, a version or an address.
    Date,
    Text,
}

impl Cell {
    /// Any of `markers`, which stand for a missing value, is NaN.
    pub fn new(text: &str, markers: &[String]) -> Self {
        if markers.iter().any(|marker| is_same_value(marker, text)) {
            return Self::Number(f32::NAN, None);
        }
        match parse(text) {
            Some(value) if text.contains('.') => Self::Number(value, Some(DecimalMark::Point)),
            Some(value) => Self::Number(value, text.contains(',').then_some(DecimalMark::Comma)),
            None if is_among(text, MISSING) => Self::Missing,
            None if !text.contains(is_digit) => Self::Text,
            None if is_date(text) => Self::Date,
            None if is_all_figures(text) || has_unit(text) || has_label(text) => Self::Malformed,
            None => Self::Text,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(..))
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text)
    }
}

/// A number with either decimal mark.
pub fn parse(text: &str) -> Option<f32> {
    let parse = |text: &str| picofloat::round_to_odd::from_str(text).ok();
    // A comma with no digit after it ends a cell.
    let is_one_cell = || text.split(',').skip(1).all(|rest| rest.starts_with(is_digit));
    parse(text).or_else(|| parse(&normalized(text)).filter(|_| is_one_cell()))
}

fn normalized(text: &str) -> String {
    text.replace(',', ".").replace('\u{2212}', "-")
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// Whether they are the same word, or the same number however it is spelled.
fn is_same_value(a: &str, b: &str) -> bool {
    let number = |text| normalized(text).parse::<f64>().ok();
    a == b || number(a).is_some_and(|a| Some(a) == number(b))
}

/// A number without the brackets of a list around it, or the semicolon that ends its row.
pub fn without_list_punctuation(text: &str) -> &str {
    let (open, close) = (['[', '{'], [']', '}']);
    let bare = text.trim_end_matches(';');
    // `[1]` is an index or a unit, not a list.
    let is_list = bare.matches(open).count() != bare.matches(close).count();
    let bare = if is_list { bare.trim_start_matches(open).trim_end_matches(close) } else { bare };
    let bare = bare.trim();
    if bare.len() < text.len() && (bare.is_empty() || parse(bare).is_some()) { bare } else { text }
}

/// Whether it has digits and no letters. A `'` before it says that it is text, as in a spreadsheet
/// and in what `decode` writes.
pub fn is_all_figures(text: &str) -> bool {
    // `1_000` is a number, and `149_00060` a name.
    let is_group = |group: &str| group.chars().take_while(char::is_ascii_digit).count() == 3;
    let is_name = text.starts_with('\'') || !text.split('_').skip(1).all(is_group);
    text.contains(is_digit) && !text.contains(char::is_alphabetic) && !is_name
}

fn is_date(text: &str) -> bool {
    let joins_digits = |joint: u8| {
        let joins = |w: &[u8]| w[0].is_ascii_digit() && w[1] == joint && w[2].is_ascii_digit();
        text.as_bytes().windows(3).any(joins)
    };
    let word = text.split(' ').next().unwrap_or_default();
    let has_points = word.matches('.').count() > 1 && word.chars().all(|c| is_digit(c) || c == '.');
    let is_dotted = has_points && !word.split('.').skip(1).all(|group| group.len() == 3);
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter_map(|word| word.get(..3));
    let has_month = words.any(|word| is_among(word, &MONTHS));
    let suffix = text.trim_start_matches(is_digit);
    let is_period = match text.len() - suffix.len() {
        1 | 2 => is_among(suffix.trim(), &["am", "pm", "a.m.", "p.m."]),
        _ => is_among(suffix.trim(), &["q1", "q2", "q3", "q4", "h1", "h2"]),
    };
    text.starts_with(is_digit)
        && (b"-/:".iter().any(|&j| joins_digits(j)) || is_dotted || has_month || is_period)
}

/// In any letter case.
pub fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// As in `12 kg`, `2.5V` or `12ms`, but not `1st` or `3fa9c1b`.
fn has_unit(text: &str) -> bool {
    let end = text.find(|c: char| !is_digit(c) && !"+-.,".contains(c)).unwrap_or(0);
    let (number, unit) = text.split_at(end);
    let is_name = !number.contains(['.', ','])
        && unit.starts_with(char::is_alphabetic)
        && (unit.contains(is_digit) || is_among(unit, &["st", "nd", "rd", "th"]));
    parse(number).is_some() && !is_name && !unit.trim_start().contains(' ')
}

/// Whether it is a common unit's symbol, or anything in brackets.
pub fn is_unit(text: &str) -> bool {
    const SYMBOLS: &str = "s min h Hz V A W Ω m g N Pa bar K °C °F degC degF % dB dBm";
    let is_symbol = |text: &str| SYMBOLS.split(' ').any(|symbol| symbol == text);
    is_symbol(text)
        || text.strip_prefix(|c| "pnuµμmchkMG".contains(c)).is_some_and(is_symbol)
        || text.starts_with(['(', '[']) && text.ends_with([')', ']'])
}

/// As in `temp=20.5`, `temp: 20.5` or `array([20.5`.
fn has_label(text: &str) -> bool {
    text.rsplit_once(['=', ':', '[', '{', '(']).is_some_and(|(label, number)| {
        let is_time = label.ends_with(is_digit) && text[label.len()..].starts_with(':');
        !is_time && parse(number.trim()).is_some()
    })
}

/// Whether a number's mark could be separating thousands, as in 1,234.
pub fn may_be_grouped(number: &str) -> bool {
    let digits = number.trim_start_matches(|c: char| !is_digit(c));
    digits.split_once(['.', ',', ' ']).is_some_and(|(whole, rest)| {
        let is_group = rest.len() == 3 && rest.chars().all(is_digit);
        is_group && whole.len() <= 3 && !whole.starts_with('0')
    })
}

/// Whether loggers and data sets write this number for a missing value: all nines, the end of a
/// 16-bit integer's range, Campbell's two, or SCPI's 9.9e37 and its like.
pub fn is_usual_marker(text: &str, value: f32) -> bool {
    let digits = text.trim_start_matches(['-', '\u{2212}']);
    let digits = if text.contains(['.', ',']) { digits.trim_end_matches('0') } else { digits };
    let is_nines = digits.chars().all(|c| "9.,".contains(c)) && value.abs() >= 99.0;
    is_nines
        || [-32768.0, 32767.0, 65535.0, -6999.0, -7999.0].contains(&value)
        || value.abs() > 9e29
}
