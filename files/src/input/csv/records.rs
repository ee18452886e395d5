//! A CSV file's records, with the line that each is on.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use anyhow::{Context, Result, ensure};
use csv::{ByteRecord, Reader, ReaderBuilder, StringRecord};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cell::without_list_punctuation;
use crate::source::CsvOptions;

const MAX_RECORD_BYTES: usize = 1 << 20;

pub struct Record {
    /// Where it starts, from 1.
    pub line: usize,
    /// Where it ends, since a quoted cell may hold line breaks.
    pub last_line: usize,
    pub fields: StringRecord,
    pub starts_with_quote: bool,
    /// Whether a cell could be missing anywhere in it and leave no trace, as in a list that wraps
    /// or between aligning spaces.
    pub hides_gaps: bool,
}

impl Record {
    /// Without the spaces or the list around it; empty past the record's end.
    pub fn cell(&self, column: usize) -> &str {
        without_list_punctuation(self.fields.get(column).unwrap_or_default().trim())
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.fields.len()).map(|column| self.cell(column))
    }

    /// How many cells it has, up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// How many cells are not empty.
    pub fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// Without the `# ` that NumPy writes before a header. Between spaces it is a cell of its own.
    pub fn uncommented(&self, delimiter: u8) -> Self {
        let first = self.cell(0);
        let is_mark = delimiter == b' ' && first == "#";
        let name = (!is_mark).then(|| first.strip_prefix("# ").unwrap_or(first));
        Self { fields: name.into_iter().chain(self.fields.iter().skip(1)).collect(), ..*self }
    }

    /// The records that its lines would be, if its quotes joined none of them.
    pub fn split_lines(&self, delimiter: u8) -> Vec<Self> {
        let delimiter = char::from(delimiter);
        let text = Vec::from_iter(&self.fields).join(&delimiter.to_string());
        let record = |line: &str| {
            let cells = line.split(delimiter).filter(|cell| delimiter != ' ' || !cell.is_empty());
            let quote = (delimiter == ' ' && line.starts_with(' ')).then_some("\"");
            Self { fields: quote.into_iter().chain(cells).collect(), ..*self }
        };
        text.split(['\r', '\n']).map(record).collect()
    }

    /// The record that it would be with no quotes, if it were cut at `other`.
    pub fn recut(&self, delimiter: u8, other: u8) -> Self {
        let text = Vec::from_iter(&self.fields).join(&char::from(delimiter).to_string());
        let cells = text.split(char::from(other)).filter(|cell| other != b' ' || !cell.is_empty());
        Self { fields: cells.collect(), ..*self }
    }

    /// `#DIV/0!` and `#1` start no comment.
    pub fn is_comment(&self) -> bool {
        let start = self.cell(0);
        start == "#" || start.starts_with("# ")
    }

    pub fn has_delimiter(&self) -> bool {
        self.fields.len() > 1
    }

    /// Whether it is `""`, which is how a table of one column writes an empty cell.
    pub fn is_quoted_nothing(&self) -> bool {
        self.fields.len() == 1 && self.fields[0].is_empty()
    }
}

pub struct Records<'a> {
    reader: Reader<Lines<'a>>,
    delimiter: u8,
    is_in_list: bool,
    /// The first line so far whose bytes are not text in the file's encoding.
    pub first_undecodable: Option<usize>,
}

impl<'a> Records<'a> {
    pub fn new(mut file: &'a File, delimiter: u8, options: &CsvOptions) -> Result<Self> {
        let encoding = |label: &String| {
            Encoding::for_label_no_replacement(label.as_bytes()).with_context(|| {
                format!("{label:?} is not an encoding, such as windows-1252, shift_jis or utf-16le")
            })
        };
        file.rewind()?;
        let text = DecodeReaderBytesBuilder::new()
            .encoding(options.encoding.as_ref().map(encoding).transpose()?)
            .bom_override(true)
            .strip_bom(true)
            .build(file);
        let text = Box::new(BufReader::new(text.chain(&b"\n"[..])));
        let lines = Lines {
            text,
            line: 1,
            first_line: None,
            first: 0,
            last: 0,
            pending: 0,
            total: 0,
            is_done: false,
        };
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(delimiter);
        let reader = builder.from_reader(lines);
        Ok(Self { reader, delimiter, is_in_list: false, first_undecodable: None })
    }

    pub fn next(&mut self) -> Result<Option<Record>> {
        let mut fields = ByteRecord::new();
        let is_record = self.reader.read_byte_record(&mut fields)?;
        let lines = self.reader.get_mut();
        let line = lines.first_line.take().unwrap_or(lines.line);
        lines.pending = 0;
        // The text ends in a line break, so only an open quote carries a record to its very end.
        ensure!(!(is_record && lines.is_done), "line {line} opens a quote that is never closed");
        let mut fields = StringRecord::from_byte_record_lossy(fields);
        if fields.as_slice().contains(char::REPLACEMENT_CHARACTER) {
            self.first_undecodable.get_or_insert(line);
        }
        let start = fields.get(0).unwrap_or_default().trim();
        self.is_in_list |=
            start.starts_with(['[', '{']) && without_list_punctuation(start) != start;
        let mut hides_gaps = self.is_in_list;
        // Spaces align columns, so a run of them is one delimiter.
        if self.delimiter == b' ' {
            hides_gaps |= fields.iter().rev().skip_while(|f| f.is_empty()).any(str::is_empty);
            fields = fields.iter().filter(|f| !without_list_punctuation(f).is_empty()).collect();
        }
        let (last_line, starts_with_quote) = (lines.line, lines.first == b'"');
        Ok(is_record.then_some(Record { line, last_line, fields, starts_with_quote, hides_gaps }))
    }

    pub fn bytes_read(&self) -> usize {
        self.reader.get_ref().total
    }
}

/// What to say of bytes that could not be decoded.
pub fn encoding_advice(options: &CsvOptions) -> String {
    let encoding = options.encoding.as_deref().unwrap_or("UTF-8");
    format!("is not {encoding} text; name its encoding, as in `--encoding windows-1252`")
}

/// Hands the parser at most a line at a time. The parser bounds no record, and its own count of
/// lines is off after a blank line or a carriage return.
struct Lines<'a> {
    text: Box<dyn BufRead + 'a>,
    line: usize,
    /// Of the record being parsed.
    first_line: Option<usize>,
    /// The first byte of that record.
    first: u8,
    last: u8,
    /// The bytes of the record being parsed.
    pending: usize,
    total: usize,
    is_done: bool,
}

impl Read for Lines<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let text = self.text.fill_buf()?;
        let Some(first) = text.first() else {
            self.is_done = true;
            return Ok(0);
        };
        let length =
            text.iter().position(is_break).map_or(text.len(), |end| end + 1).min(out.len());
        self.line += usize::from(is_break(&self.last) && (self.last, *first) != (b'\r', b'\n'));
        if !is_break(first) {
            if self.first_line.is_none() {
                self.first = *first;
            }
            let line = *self.first_line.get_or_insert(self.line);
            self.pending += length;
            if self.pending > MAX_RECORD_BYTES {
                return Err(io::Error::other(format!(
                    "line {line} is longer than the limit of {MAX_RECORD_BYTES} bytes, or leaves a quote open"
                )));
            }
        }
        out[..length].copy_from_slice(&text[..length]);
        (self.last, self.total) = (text[length - 1], self.total + length);
        self.text.consume(length);
        Ok(length)
    }
}
