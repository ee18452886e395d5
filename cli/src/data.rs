//! The flags that say which data to read, and how.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use picofloat_files::{DecimalMark, Source};

use crate::parse::{self, one_of};
use crate::terminal::Terminal;

#[derive(clap::Args)]
#[group(id = "data")]
pub struct Arguments {
    /// A model's folder, or a .safetensors, .npy or .csv file
    /// Also .gguf, .npz, text in .tsv, .txt, .dat or .log, and - for standard input
    #[arg(value_name = "IN", verbatim_doc_comment)]
    path: PathBuf,
    /// Take only this CSV column (a name, or a number from 1) or tensor; may be repeated
    #[arg(long = "column", visible_alias = "tensor", value_name = "NAME")]
    names: Vec<String>,
    /// The type of an npy array saved from ml_dtypes, such as bf16 or float8_e4m3fn
    #[arg(long = "format", value_name = "FORMAT")]
    stored_format: Option<String>,
    /// The line that names the columns, or 0 if none does [default: found in the file]
    #[arg(long, help_heading = "CSV", value_name = "LINE")]
    header: Option<usize>,
    /// What separates the cells: a character, or `tab` [default: found in the file]
    #[arg(long, help_heading = "CSV", value_name = "CHAR", value_parser = parse::delimiter)]
    delimiter: Option<u8>,
    /// The decimal mark [default: found in the file]
    #[arg(long, help_heading = "CSV", value_name = "MARK")]
    #[arg(value_parser = one_of(&[DecimalMark::Point, DecimalMark::Comma], DecimalMark::keyword))]
    decimal: Option<DecimalMark>,
    /// Read empty cells, NA and null as NaN, instead of stopping
    #[arg(long, help_heading = "CSV")]
    allow_missing: bool,
    /// Read this number or word, such as -9999, as NaN; may be repeated
    #[arg(long, help_heading = "CSV", value_name = "VALUE", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// Leave out this column (a name, or a number from 1); may be repeated
    #[arg(long = "skip-column", help_heading = "CSV", value_name = "NAME")]
    skip_columns: Vec<String>,
    /// The text's encoding, such as windows-1252 or shift_jis [default: utf-8]
    #[arg(long, help_heading = "CSV", value_name = "NAME")]
    encoding: Option<String>,
}

impl Arguments {
    pub fn into_source(self) -> Result<Source> {
        let mut source = source(self.path, self.names, self.stored_format)?;
        let csv = &mut source.csv;
        (csv.header, csv.delimiter, csv.decimal) = (self.header, self.delimiter, self.decimal);
        (csv.allow_missing, csv.missing) = (self.allow_missing, self.missing);
        (csv.skip_columns, csv.encoding) = (self.skip_columns, self.encoding);
        Ok(source)
    }
}

/// A source whose progress and notes go to the terminal.
pub fn source(path: PathBuf, tensors: Vec<String>, format: Option<String>) -> Result<Source> {
    let mut source = Source::new(path);
    (source.tensors, source.format) = (tensors, format.map(|text| text.parse()).transpose()?);
    source.observer = Arc::new(Terminal::default());
    Ok(source)
}
