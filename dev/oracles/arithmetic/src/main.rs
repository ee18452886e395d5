//! Counts the results that differ from MPFR's. Takes a Python that has gmpy2, then any format names.

#[macro_use]
#[path = "../../../../tests/arithmetic/subject.rs"]
mod subject;

mod formats;
mod oracle;

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use picofloat::{E4M3, Minifloat, Rounding};

use crate::formats::Type;
use crate::oracle::{Bounds, Mpfr};
use crate::subject::{Operands, Operation, Subject};

/// Formats of up to this many bits are tried on every input.
const NARROW_BITS: u32 = 8;
const ARITHMETIC_SAMPLES: usize = 200_000;
const FUNCTION_SAMPLES: usize = 10_000;

#[derive(Default)]
struct Tally {
    tried: u64,
    /// By operation: how many, and the first.
    wrong: BTreeMap<&'static str, (u64, String)>,
}

impl Tally {
    fn add(&mut self, operation: &Operation, codes: Operands, wanted: u32) {
        self.tried += 1;
        let got = (operation.run)(codes);
        if got != wanted {
            let example = || format!("{:X?} is {got:X}, not {wanted:X}", &codes[..operation.arity]);
            self.wrong.entry(operation.name).or_insert_with(|| (0, example())).0 += 1;
        }
    }

    fn wrong(&self) -> u64 {
        self.wrong.values().map(|wrong| wrong.0).sum()
    }
}

/// One operation of one format, in each rounding mode.
type Modes<'a> = Vec<(&'a Subject, &'a Operation, &'a mut Tally)>;

fn check(mpfr: &mut Mpfr, modes: Modes<'_>, samples: usize) -> Result<()> {
    let (subject, &Operation { name, arity, .. }, _) = modes[0];
    let is_narrow = subject.format.bits() <= NARROW_BITS;
    if is_narrow && name == "mul_add" {
        return check_every_triple(mpfr, modes);
    }
    let limit = if is_narrow { u64::MAX } else { samples as u64 };
    let cases = subject.operands(arity, limit, samples);
    let results = ask(mpfr, subject, name, arity, &cases)?;
    for (subject, operation, tally) in modes {
        for (&codes, bounds) in cases.iter().zip(&results) {
            tally.add(operation, codes, subject.encode(bounds.result(subject.policy.rounding())));
        }
    }
    Ok(())
}

/// A double holds each product exactly, and few are distinct, so MPFR adds each to each code once.
fn check_every_triple(mpfr: &mut Mpfr, mut modes: Modes<'_>) -> Result<()> {
    let subject = modes[0].0;
    let pairs = subject.operands(2, u64::MAX, 0);
    let mut factors = HashMap::<u64, Vec<Operands>>::new();
    for (product, &pair) in ask(mpfr, subject, "mul", 2, &pairs)?.iter().zip(&pairs) {
        factors.entry(product.result(Rounding::Odd).to_bits()).or_default().push(pair);
    }
    for (product, pairs) in factors {
        let addends = 0..=subject.format.code_mask();
        let terms = addends.clone().flat_map(|c| [f64::from_bits(product), subject.value(c)]);
        let sums = mpfr.ask("add", 2, &terms.collect::<Vec<_>>())?;
        for (subject, operation, tally) in &mut modes {
            for (c, sum) in addends.clone().zip(&sums) {
                let wanted = subject.encode(sum.result(subject.policy.rounding()));
                pairs.iter().for_each(|&[a, b, _]| tally.add(operation, [a, b, c], wanted));
            }
        }
    }
    Ok(())
}

fn ask(
    mpfr: &mut Mpfr,
    subject: &Subject,
    name: &str,
    arity: usize,
    cases: &[Operands],
) -> Result<Vec<Bounds>> {
    let operands = cases.iter().flat_map(|codes| &codes[..arity]).map(|&code| subject.value(code));
    mpfr.ask(name, arity, &operands.collect::<Vec<_>>())
}

/// A tally for each type, of the operations that `list` gives.
fn tallies(
    mpfr: &mut Mpfr,
    types: &[Type],
    list: fn(&Type) -> &[Operation],
    samples: usize,
) -> Result<Vec<Tally>> {
    let mut tallies: Vec<_> = types.iter().map(|_| Tally::default()).collect();
    for index in 0..list(&types[0]).len() {
        let modes = types.iter().zip(&mut tallies);
        let modes = modes.map(|(each, tally)| (&each.subject, &list(each)[index], tally));
        check(mpfr, modes.collect(), samples)?;
    }
    Ok(tallies)
}

fn catches_planted_faults<T: Minifloat>(mpfr: &mut Mpfr) -> Result<bool> {
    let functions = operations! {
        mul_add(a, b, c) = a * b + c;
        div(a, b) = a * b.recip();
    };
    let planted = [Type { subject: Subject::of::<T>(), functions }];
    Ok(tallies(mpfr, &planted, |planted| &planted.functions, 0)?[0].wrong.len() == 2)
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (python, chosen) = arguments.split_first().context("name a Python that has gmpy2")?;
    let mut formats = formats::all();
    let names: Vec<_> = formats.iter().map(|format| format.0).collect();
    for name in chosen {
        ensure!(names.contains(&name.as_str()), "{name} is not one of {}", names.join(", "));
    }
    formats.retain(|format| chosen.is_empty() || chosen.iter().any(|name| name == format.0));

    let mpfr = &mut Mpfr::start(python)?;
    ensure!(catches_planted_faults::<E4M3>(mpfr)?, "a planted fault was not caught");

    let mut faults = 0;
    println!("{:26}{:>24}{:>24}", "wrong / tried", "arithmetic", "functions");
    for (name, types) in &formats {
        let exact = tallies(mpfr, types, |each| &each.subject.operations, ARITHMETIC_SAMPLES)?;
        let functions = tallies(mpfr, types, |each| &each.functions, FUNCTION_SAMPLES)?;
        for ((Type { subject, .. }, exact), functions) in types.iter().zip(exact).zip(functions) {
            let rounding = subject.policy.rounding();
            let [left, right] =
                [&exact, &functions].map(|t| format!("{} / {}", t.wrong(), t.tried));
            println!("{name:13}{rounding:13}{left:>24}{right:>24}");

            let is_promised =
                rounding == Rounding::NearestEven && subject.format.bits() <= NARROW_BITS;
            faults += exact.wrong() + if is_promised { functions.wrong() } else { 0 };
            let shown = functions.wrong.iter().filter(|_| rounding == Rounding::NearestEven);
            for (operation, (count, example)) in exact.wrong.iter().chain(shown) {
                println!("    {count} of {operation}: {example}");
            }
        }
    }
    ensure!(faults == 0, "{faults} results that have to be right are not");
    Ok(())
}
