//! Our end of the pipe to `mpfr.py`.

use std::io::{Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use picofloat::Rounding;

/// The doubles on either side of a result. They are equal if one holds it.
#[derive(Clone, Copy)]
pub struct Bounds {
    down: f64,
    up: f64,
}

impl Bounds {
    /// The odd one, which a format rounds as it would the result. A zero's sign goes by `rounding`.
    pub fn result(self, rounding: Rounding) -> f64 {
        let Self { down, up } = self;
        let takes_down =
            if down == up { rounding == Rounding::Down } else { down.to_bits() & 1 == 1 };
        if takes_down { down } else { up }
    }
}

pub struct Mpfr {
    requests: ChildStdin,
    answers: ChildStdout,
}

impl Mpfr {
    /// The script ends when its input is closed.
    pub fn start(python: &str) -> Result<Self> {
        let child = Command::new(python)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/mpfr.py"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {python}"))?;
        let (requests, answers) = child.stdin.zip(child.stdout).context("no pipe to Python")?;
        Ok(Self { requests, answers })
    }

    /// A result for each `arity` operands.
    pub fn ask(&mut self, name: &str, arity: usize, operands: &[f64]) -> Result<Vec<Bounds>> {
        let count = operands.len() / arity;
        let mut request = format!("{name} {arity} {count}\n").into_bytes();
        request.extend(operands.iter().flat_map(|operand| operand.to_ne_bytes()));
        self.requests.write_all(&request)?;

        let mut answer = vec![[0; 8]; 2 * count];
        let read = self.answers.read_exact(answer.as_flattened_mut());
        read.with_context(|| format!("MPFR gave no answer for {name}"))?;
        let at = |index: usize| f64::from_ne_bytes(answer[index]);
        Ok((0..count).map(|index| Bounds { down: at(index), up: at(count + index) }).collect())
    }
}
