//! Reads the other encoder's codes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use picofloat::Format;
use picofloat::packed::{packed_len, unpack_codes};

use crate::disk;

/// Room for NumPy's `savetxt`, the longest spelling in use, with a blank line after each code.
const MAX_BYTES_A_CODE: usize = 32;
/// How much of a faulty word an error quotes.
const QUOTED: usize = 24;

pub struct Codes {
    pub values: Vec<u32>,
    /// Whether they shared bytes, and so could have been packed in another order.
    pub were_packed: bool,
}

impl Codes {
    pub fn unpacked(values: Vec<u32>, count: usize) -> Result<Self> {
        let found = values.len();
        ensure!(found == count, "it has {found} codes, but there are {count} inputs");
        Ok(Self { values, were_packed: false })
    }
}

/// Exactly `count` codes.
pub fn read(path: &Path, format: Format, count: usize) -> Result<Codes> {
    let is_stdin = path == Path::new("-");
    let read = || {
        let source: Box<dyn Read> =
            if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let (limit, mut bytes) = (count * MAX_BYTES_A_CODE, Vec::new());
        source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= limit, "it has over {limit} bytes, too many for {count} codes");
        if disk::extension(path) == "bin" {
            raw(&bytes, format, count)
        } else {
            text(&bytes, count)
        }
    };
    read().with_context(|| format!("cannot read the codes in {}", disk::display_name(path)))
}

/// The length says whether each code has 1, 2 or 4 bytes, or they are packed.
fn raw(bytes: &[u8], format: Format, count: usize) -> Result<Codes> {
    let widths = [1, 2, 4].into_iter().filter(|width| 8 * width >= format.bits() as usize);
    let packed = packed_len(format, count);
    if let Some(width) = widths.clone().find(|width| width * count == bytes.len()) {
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        Codes::unpacked(bytes.chunks(width).map(word).collect(), count)
    } else if bytes.len() == packed {
        let mut values = vec![0; count];
        unpack_codes(format, bytes, &mut values)?;
        Ok(Codes { values, were_packed: true })
    } else {
        let sizes: Vec<_> = widths.map(|width| (width * count).to_string()).collect();
        let (sizes, actual) = (sizes.join(" or "), bytes.len());
        bail!("it has {actual} bytes, but {count} codes take {sizes}, or {packed} if packed")
    }
}

fn text(bytes: &[u8], count: usize) -> Result<Codes> {
    let text =
        str::from_utf8(bytes).context("it is not UTF-8 text; raw codes go in a .bin file")?;
    let mut values = Vec::with_capacity(count);
    for (number, line) in (1..).zip(text.trim_start_matches('\u{FEFF}').lines()) {
        let words = line.split(|c: char| c.is_whitespace() || ",;[]\"".contains(c));
        for word in words.filter(|word| !word.is_empty()) {
            values.push(code(word).with_context(|| {
                let word: String = word.chars().take(QUOTED).collect();
                format!(
                    "line {number}: {word:?} is not a code; \
                     write unsigned integers, in decimal or with 0x before hex"
                )
            })?);
        }
    }
    Codes::unpacked(values, count)
}

fn code(word: &str) -> Option<u32> {
    if let Some(hex) = word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        return u32::from_str_radix(hex, 16).ok();
    }
    // `savetxt` writes 56 as 5.6e+01. With no point or sign, 3e1 is more likely hex.
    let spelled_as_float = word.parse::<f64>().ok().filter(|_| word.contains(['.', '+']));
    let whole = spelled_as_float.filter(|&number| f64::from(number as u32) == number);
    word.parse().ok().or(whole.map(|number| number as u32))
}
