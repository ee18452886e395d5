use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::observer::{Observer, Progress};
use crate::spec::AnySpec;

/// A file to read, and how to read it. Nothing is opened until a job runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    pub(crate) path: PathBuf,
    /// The tensors or CSV columns to take, or none for all. A column also goes by its number from 1.
    pub tensors: Vec<String>,
    /// The format of raw bytes, or of an array that NumPy saved from ml_dtypes.
    pub format: Option<AnySpec>,
    /// The shape of raw bytes. By default they hold as many values as fit.
    pub shape: Option<Vec<usize>>,
    /// What multiplies the values of raw bytes in an element format.
    pub scale: Option<f32>,
    /// How to read text.
    pub csv: CsvOptions,
    /// Who follows the jobs on this file. By default, nobody.
    pub observer: Arc<dyn Observer>,
}

impl Source {
    /// All of a file, with no options. Its extension says what it holds, and `-` is standard input.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let (path, csv, observer) = (path.into(), CsvOptions::default(), Arc::new(()));
        Self { path, tensors: Vec::new(), format: None, shape: None, scale: None, csv, observer }
    }

    pub(crate) fn progress(&self, stage: &'static str, total: usize) -> Progress<'_> {
        Progress::new(&*self.observer, stage, total)
    }

    pub(crate) fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    /// The name of a file's only tensor.
    pub(crate) fn stem(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        if self.is_standard_input() { "stdin".into() } else { stem.into() }
    }
}

/// How to read a table of text. What is `None` is found in the file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CsvOptions {
    /// The line, from 1, that names the columns; or 0 if none does.
    pub header: Option<usize>,
    /// What separates the cells. A run of spaces counts as one.
    pub delimiter: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<DecimalMark>,
    /// Whether empty cells, `NA` and `null` are NaN, and not errors.
    pub allow_missing: bool,
    /// Numbers or words, such as `-9999`, that are NaN.
    pub missing: Vec<String>,
    /// Columns to leave out, each by its name or its number from 1.
    pub skip_columns: Vec<String>,
    /// A WHATWG label such as `windows-1252`. The default is UTF-8, and a byte-order mark overrides.
    pub encoding: Option<String>,
}

/// What separates a number's whole part from its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in `1.5`.
    Point,
    /// As in `1,5`.
    Comma,
}

impl DecimalMark {
    /// `point` or `comma`.
    pub fn keyword(self) -> &'static str {
        if self == Self::Point { "point" } else { "comma" }
    }
}
