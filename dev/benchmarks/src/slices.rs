//! Slices of `f32` to codes and back: in the cache, and from memory.

use std::collections::HashMap;

use anyhow::Result;
use picofloat::__private::Level;
use picofloat::{Bits, Codec, E4M3, E5M2, Format, Minifloat, Overflow, Policy, Rounding, Specials};
use picofloat_benchmarks::race::{Output, Race};
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::report::SHARE_OF_COPY;
use picofloat_benchmarks::report::Target::AtLeast;
use picofloat_benchmarks::{LARGE, SMALL, SPEED, normal_values};
use picofloat_testkit::{GoldenTable, with_predefined};

use crate::peers::Peers;

const ENCODING_PEERS: &[&str] = &["NumKong", "minifloat", "float8", "microfloat"];
const DECODING_PEERS: &[&str] = &["NumKong", "minifloat", "float8", "microfloat", "table"];

pub fn run(peers: &Peers, report: &mut Report) -> Result<()> {
    let values = normal_values(LARGE);
    let small = values[..SMALL].to_vec();
    encode_in_cache(peers, &small, report)?;
    decode_in_cache(peers, &small, report)?;
    from_memory(peers, &values, report)
}

pub fn has_avx512() -> bool {
    matches!(Level::current(), Level::Avx512 | Level::Avx512Vbmi | Level::Avx512Bf16)
}

fn encode_in_cache(peers: &Peers, values: &[f32], report: &mut Report) -> Result<()> {
    let (headline, custom, others) = (headline(), custom()?, others()?);
    let mut race = Race::default();
    enter_narrowing_copy(&mut race, peers, values)?;
    for case in &headline {
        for peer in ENCODING_PEERS {
            let encode = peers.encoder(peer, &case.name)?;
            race.enter(case.name_by(peer), values, encode, |value| case.code_of(value));
        }
    }
    for case in headline.iter().chain(&custom).chain(&others) {
        match case.codec.format().bits() {
            ..=8 => case.enter_encoder::<u8>(&mut race, &case.name, values),
            _ => case.enter_encoder::<u16>(&mut race, &case.name, values),
        }
    }
    for case in headline.iter().filter(|_| has_avx512()) {
        let encode = |values: &[f32], codes: &mut [u8]| {
            Level::Avx2.force(|| case.codec.encode_slice(values, codes)).unwrap();
        };
        race.enter(case.name_by("AVX2"), values, encode, |value| case.code_of(value));
    }
    let speeds = race.run(51)?;

    report.section("Encode, 16 Ki values", SPEED);
    report_narrow(report, &speeds, ENCODING_PEERS, 4.0, &headline, &custom);
    for case in headline.iter().filter(|_| has_avx512()) {
        let held = ("held to AVX2", speeds[&case.name_by("AVX2")]);
        report.lead(&case.name, speeds[&case.name], held, 1.3, speeds["copy"]);
    }
    let (peer, speed) = fastest(&speeds, ENCODING_PEERS, &headline[0]);
    for case in &others {
        if case.codec.format() == E4M3::FORMAT {
            report.ratio(&case.name, speeds[&case.name], ("E4M3", speeds["E4M3"]), AtLeast(0.5));
        } else {
            report.ratio(&case.name, speeds[&case.name], (&peer, speed), AtLeast(1.0));
        }
    }
    Ok(())
}

fn decode_in_cache(peers: &Peers, values: &[f32], report: &mut Report) -> Result<()> {
    let (headline, custom) = (headline(), custom()?);
    let cases = || headline.iter().chain(&custom);
    let codes: Vec<Vec<u8>> = cases().map(|case| case.codes_of(values)).collect();
    let mut race = Race::default();
    enter_widening_copy(&mut race, peers, &codes[0])?;
    for (case, codes) in headline.iter().zip(&codes) {
        for peer in DECODING_PEERS {
            let decode = peers.decoder(peer, &case.name)?;
            race.enter(case.name_by(peer), codes, decode, |code| case.table.decode(code.into()));
        }
    }
    cases().zip(&codes).for_each(|(case, codes)| case.enter_decoder(&mut race, &case.name, codes));
    let speeds = race.run(101)?;

    report.section("Decode, 16 Ki values", SPEED);
    report_narrow(report, &speeds, DECODING_PEERS, 3.3, &headline, &custom);
    for case in headline.iter().filter(|_| has_avx512()) {
        let copy = ("copy", speeds["copy"]);
        report.ratio(&case.name, speeds[&case.name], copy, AtLeast(SHARE_OF_COPY));
    }
    Ok(())
}

fn report_narrow(
    report: &mut Report,
    speeds: &HashMap<String, f64>,
    peers: &[&str],
    lead: f64,
    headline: &[Case],
    custom: &[Case],
) {
    report.figure("copy", speeds["copy"]);
    for case in headline {
        for name in peers.iter().map(|peer| case.name_by(peer)) {
            report.figure(&name, speeds[&name]);
        }
        let (peer, speed) = fastest(speeds, peers, case);
        report.lead(&case.name, speeds[&case.name], (&peer, speed), lead, speeds["copy"]);
    }
    for case in custom {
        report.ratio(&case.name, speeds[&case.name], ("E4M3", speeds["E4M3"]), AtLeast(0.85));
    }
}

fn fastest(speeds: &HashMap<String, f64>, peers: &[&str], case: &Case) -> (String, f64) {
    let entries = peers.iter().map(|peer| (case.name_by(peer), speeds[&case.name_by(peer)]));
    entries.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are peers")
}

fn from_memory(peers: &Peers, values: &[f32], report: &mut Report) -> Result<()> {
    let headline = headline();
    let codes = headline.each_ref().map(|case| case.codes_of(values));
    let (mut encoding, mut decoding) = (Race::default(), Race::default());
    enter_narrowing_copy(&mut encoding, peers, values)?;
    enter_widening_copy(&mut decoding, peers, &codes[0])?;
    for (case, codes) in headline.iter().zip(&codes) {
        case.enter_encoder::<u8>(&mut encoding, &case.name, values);
        case.enter_decoder(&mut decoding, &case.name, codes);
    }
    for (title, race) in [("Encode, 64 Mi values", encoding), ("Decode, 64 Mi values", decoding)] {
        let speeds = race.run(9)?;
        report.section(title, SPEED);
        report.figure("copy", speeds["copy"]);
        for case in &headline {
            report.ratio(&case.name, speeds[&case.name], ("copy", speeds["copy"]), AtLeast(0.9));
        }
    }
    Ok(())
}

pub fn enter_narrowing_copy<'a>(
    race: &mut Race<'a>,
    peers: &'a Peers,
    values: &'a [f32],
) -> Result<()> {
    race.enter("copy", values, peers.encoder("copy", "top_byte")?, |value| value.to_bits() >> 24);
    Ok(())
}

pub fn enter_widening_copy<'a>(
    race: &mut Race<'a>,
    peers: &'a Peers,
    bytes: &'a [u8],
) -> Result<()> {
    race.enter("copy", bytes, peers.decoder("copy", "top_byte")?, |byte| u32::from(byte) << 24);
    Ok(())
}

/// A format and policy. `picofloat::slice` runs the same kernels as its codec.
pub struct Case {
    pub name: String,
    pub codec: Codec,
    pub table: GoldenTable,
}

impl Case {
    fn new(name: impl Into<String>, format: Format, policy: Policy) -> Self {
        let (codec, table) = (Codec::new(format, policy), GoldenTable::new(format, policy));
        Self { name: name.into(), codec, table }
    }

    fn of<T: Minifloat>(name: &str) -> Self {
        Self::new(name, T::FORMAT, T::POLICY)
    }

    fn with_defaults((name, builder): (&str, picofloat::FormatBuilder)) -> Result<Self> {
        let format = builder.build()?;
        Ok(Self::new(name, format, Policy::default_for(format)))
    }

    pub fn name_by(&self, peer: &str) -> String {
        format!("{}, {peer}", self.name)
    }

    pub fn code_of(&self, value: f32) -> u32 {
        self.table.encode(value.to_bits())
    }

    /// Input for a decoder. An unsigned format gets magnitudes, or half of it would be zero or NaN.
    pub fn codes_of(&self, values: &[f32]) -> Vec<u8> {
        let signed = self.codec.format().is_signed();
        let code = |&value: &f32| self.codec.encode(if signed { value } else { value.abs() }) as u8;
        values.iter().map(code).collect()
    }

    pub fn enter_encoder<'a, B: Bits + Output>(
        &'a self,
        race: &mut Race<'a>,
        name: &str,
        values: &'a [f32],
    ) {
        let encode =
            |values: &[f32], codes: &mut [B]| self.codec.encode_slice(values, codes).unwrap();
        race.enter(name, values, encode, |value| self.code_of(value));
    }

    pub fn enter_decoder<'a>(&'a self, race: &mut Race<'a>, name: &str, codes: &'a [u8]) {
        let decode =
            |codes: &[u8], values: &mut [f32]| self.codec.decode_slice(codes, values).unwrap();
        race.enter(name, codes, decode, |code| self.table.decode(code.into()));
    }
}

/// The formats that every peer has.
pub fn headline() -> [Case; 2] {
    [Case::of::<E4M3>("E4M3"), Case::of::<E5M2>("E5M2")]
}

/// 8-bit formats that are not predefined, chosen to need each variant of the fast steps.
fn custom() -> Result<Vec<Case>> {
    let format = |e, m, specials| Format::builder(e, m).specials(specials);
    let formats = [
        ("e:6, m:1, bias:20", format(6, 1, Specials::Ieee).bias(20)),
        ("e:4, m:3, p3109", format(4, 3, Specials::P3109)),
        ("e:3, m:4, fn_nan", format(3, 4, Specials::FnNan)),
        ("e:4, m:4, bias:3, unsigned, finite", format(4, 4, Specials::Finite).bias(3).unsigned()),
        ("e:2, m:5, fn_nan", format(2, 5, Specials::FnNan)),
    ];
    formats.into_iter().map(Case::with_defaults).collect()
}

/// Every other policy of E4M3, every other predefined format of up to 16 bits, and hard cases.
fn others() -> Result<Vec<Case>> {
    macro_rules! cases {
        ($($(#[$doc:meta])* $name:ident $options:tt $aliases:tt;)*) => {
            vec![$(Case::of::<picofloat::$name>(stringify!($name))),*]
        };
    }
    let mut cases = with_predefined!(cases);
    for rounding in Rounding::ALL {
        for overflow in Overflow::ALL {
            let policy = E4M3::POLICY.with_rounding(*rounding).with_overflow(*overflow);
            cases.push(Case::new(format!("E4M3, {rounding}, {overflow}"), E4M3::FORMAT, policy));
        }
    }
    for format in [
        ("f16", Format::builder(5, 10)),
        ("bf16", Format::builder(8, 7)),
        ("e:8, m:7, bias:140 (f32's subnormals)", Format::builder(8, 7).bias(140)),
    ] {
        cases.push(Case::with_defaults(format)?);
    }
    let headline = headline().map(|case| case.codec);
    cases.retain(|case| case.codec.format().bits() <= 16 && !headline.contains(&case.codec));
    Ok(cases)
}
