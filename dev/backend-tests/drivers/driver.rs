//! Answers calls on standard input; `src/runner/process.rs` describes the exchange.

#![forbid(unsafe_code)]

use std::io::{self, BufRead, Read, Write};
use std::time::Instant;

mod formats {
    include!("formats.inc");
}

type Entry = (&'static str, fn(count: usize, input: &[u8], output: &mut [u8]));

macro_rules! scalar {
    ($name:ident, $Out:ty, $arity:literal, $($In:ty: $index:literal),*) => {
        (stringify!($name), |count, input, output| {
            const _: $Out = formats::$name($(0 as $In),*);
            // Each argument starts a word of its own.
            let convert = |words: [u8; 4 * $arity]| {
                formats::$name($(<$In>::from_le_bytes(first(&words[4 * $index..]))),*).to_le_bytes()
            };
            map(convert, count, input, output)
        })
    };
}

fn first<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.as_chunks().0[0]
}

const ENTRIES: &[Entry] = &include!("entries.inc");

/// Takes a pointer, so that there are a few instances and not one for each function.
#[inline]
fn map<const I: usize, const O: usize>(
    convert: fn([u8; I]) -> [u8; O],
    count: usize,
    input: &[u8],
    output: &mut [u8],
) {
    for (output, &input) in output.as_chunks_mut().0.iter_mut().zip(&input.as_chunks().0[..count]) {
        *output = convert(input);
    }
}

fn main() -> io::Result<()> {
    let (mut stdin, mut stdout) = (io::stdin().lock(), io::stdout().lock());
    while let Some(line) = (&mut stdin).lines().next().transpose()? {
        let fields: Vec<&str> = line.split(' ').collect();
        let number = |field: usize| fields[field].parse().expect("a number");
        let (_, run) = ENTRIES.iter().find(|entry| entry.0 == fields[0]).expect("a known name");

        let (mut input, mut output) = (vec![0; number(4)], vec![0; number(5)]);
        stdin.read_exact(&mut input)?;
        stdin.read_exact(&mut output)?;
        let start = Instant::now();
        run(number(1), &input, &mut output);
        let elapsed = start.elapsed().as_nanos() as u64;

        stdout.write_all(&output)?;
        stdout.write_all(&elapsed.to_le_bytes())?;
        stdout.flush()?;
    }
    Ok(())
}
