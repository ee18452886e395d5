//! Times conversions against each other, and checks what they wrote.
//!
//! A machine's speed drifts, so the candidates take turns in many short rounds, and each is given its
//! median round. Only figures from one race can be compared.

use std::collections::HashMap;
use std::convert::identity;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use half::{bf16, f16};
use picofloat::E4M3;

/// A turn repeats its conversion for about this long, and at least once.
const TURN: Duration = Duration::from_micros(300);
const CACHE_LINE: usize = 64;

/// An output element that can be compared bit for bit.
pub trait Output: Copy + Default {
    fn bits(self) -> u32;
}

macro_rules! impl_output {
    ($($type:ty: $bits:expr),*) => {$(
        impl Output for $type {
            fn bits(self) -> u32 {
                $bits(self).into()
            }
        }
    )*};
}
impl_output!(E4M3: E4M3::to_bits);
impl_output!(u8: identity, u16: identity, f32: f32::to_bits, f16: f16::to_bits, bf16: bf16::to_bits);

trait Candidate {
    fn run(&mut self);
    /// How many values one run converts.
    fn len(&self) -> usize;
    fn first_wrong(&self) -> Option<usize>;
}

struct Conversion<'a, I, O, C, E> {
    input: &'a [I],
    /// The output starts at `start`, on a cache line, so that luck in allocation favours nobody.
    buffer: Vec<O>,
    start: usize,
    convert: C,
    expected: E,
}

impl<I, O: Output, C: Fn(&[I], &mut [O]), E: Fn(usize) -> u32> Candidate
    for Conversion<'_, I, O, C, E>
{
    fn run(&mut self) {
        let output = &mut self.buffer[self.start..];
        (self.convert)(black_box(self.input), black_box(output));
    }

    fn len(&self) -> usize {
        // The wider side has one element for each value; the other may be packed, or hold scales.
        if size_of::<I>() > size_of::<O>() {
            self.input.len()
        } else {
            self.buffer.len() - self.start
        }
    }

    fn first_wrong(&self) -> Option<usize> {
        let mut outputs = self.buffer[self.start..].iter().enumerate();
        outputs.position(|(index, output)| output.bits() != (self.expected)(index))
    }
}

#[derive(Default)]
pub struct Race<'a> {
    candidates: Vec<(String, Box<dyn Candidate + 'a>)>,
}

impl<'a> Race<'a> {
    /// Enters `convert`, whose output must have the bits that `expected` gives for each input.
    pub fn enter<I: Copy, O: Output + 'a>(
        &mut self,
        name: impl Into<String>,
        input: &'a [I],
        convert: impl Fn(&[I], &mut [O]) + 'a,
        expected: impl Fn(I) -> u32 + 'a,
    ) {
        self.enter_by_index(name, input, input.len(), convert, move |index| expected(input[index]));
    }

    /// Enters `convert`, whose `len` outputs must have the bits that `expected` gives for each index.
    pub fn enter_by_index<I, O: Output + 'a>(
        &mut self,
        name: impl Into<String>,
        input: &'a [I],
        len: usize,
        convert: impl Fn(&[I], &mut [O]) + 'a,
        expected: impl Fn(usize) -> u32 + 'a,
    ) {
        let mut buffer = vec![O::default(); len + CACHE_LINE];
        let start = buffer.as_ptr().align_offset(CACHE_LINE);
        buffer.truncate(start + len);
        let conversion = Conversion { input, buffer, start, convert, expected };
        self.candidates.push((name.into(), Box::new(conversion)));
    }

    /// Takes in `other`'s candidates, with `prefix` before their names.
    pub fn join(&mut self, prefix: &str, other: Self) {
        let rename = |(name, candidate)| (format!("{prefix}{name}"), candidate);
        self.candidates.extend(other.candidates.into_iter().map(rename));
    }

    /// Each candidate's speed, in billions of values a second.
    pub fn run(mut self, rounds: usize) -> Result<HashMap<String, f64>> {
        let mut speeds = vec![Vec::new(); self.candidates.len()];
        for _ in 0..rounds {
            for ((_, candidate), speeds) in self.candidates.iter_mut().zip(&mut speeds) {
                speeds.push(turn(candidate.as_mut()));
            }
        }
        let results = self.candidates.into_iter().zip(speeds).map(|((name, candidate), speeds)| {
            match candidate.first_wrong() {
                Some(index) => bail!("{name} is wrong at element {index}"),
                None => Ok((name, median(speeds))),
            }
        });
        results.collect()
    }
}

fn turn(candidate: &mut dyn Candidate) -> f64 {
    // Untimed: fills the caches, and says how many repeats fit.
    let start = Instant::now();
    candidate.run();
    let repeats = TURN.div_duration_f64(start.elapsed()).clamp(1.0, 1e6) as usize;
    let start = Instant::now();
    (0..repeats).for_each(|_| candidate.run());
    (repeats * candidate.len()) as f64 / start.elapsed().as_secs_f64() / 1e9
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

#[test]
fn a_wrong_output_fails_the_race() {
    let mut race = Race::default();
    race.enter("right", &[1_u8, 2], |input, output| output.copy_from_slice(input), u32::from);
    race.enter("planted", &[1_u8, 2], |_, output| output.fill(1_u8), u32::from);
    assert_eq!(race.run(1).unwrap_err().to_string(), "planted is wrong at element 1");
}
