//! Slices off the easy path: short ones, and ones with NaNs, infinities or subnormals.

use anyhow::Result;
use picofloat_benchmarks::race::Race;
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::report::Target::AtLeast;
use picofloat_benchmarks::{SMALL, SPEED, normal_values, one_in_a_thousand, unusual_values};

use crate::peers::Peers;
use crate::slices::{Case, headline};

const SHORT: usize = 256;
const SHORTEST: usize = 64;

pub fn run(peers: &Peers, report: &mut Report) -> Result<()> {
    let clean = normal_values(SMALL);
    for case in &headline() {
        let unusual = unusual_values(&clean);
        let mut race = Race::default();
        for (name, values) in inputs(&clean, &unusual) {
            case.enter_encoder::<u8>(&mut race, name, values);
        }
        let peer = peers.encoder("minifloat", &case.name)?;
        race.enter("minifloat", &clean[..SHORTEST], peer, |value| case.code_of(value));
        judge(report, &format!("Encode {}", case.name), race, &unusual)?;

        let codes = case.codes_of(&clean);
        let unusual = unusual_codes(case, &codes);
        let mut race = Race::default();
        for (name, codes) in inputs(&codes, &unusual) {
            case.enter_decoder(&mut race, name, codes);
        }
        let peer = peers.decoder("minifloat", &case.name)?;
        race.enter("minifloat", &codes[..SHORTEST], peer, |code| case.table.decode(code.into()));
        judge(report, &format!("Decode {}", case.name), race, &unusual)?;
    }
    Ok(())
}

type Unusual<T> = [(&'static str, Vec<T>)];

fn inputs<'a, T>(
    clean: &'a [T],
    unusual: &'a Unusual<T>,
) -> impl Iterator<Item = (&'a str, &'a [T])> {
    let plain = [("clean", clean), ("short", &clean[..SHORT]), ("shortest", &clean[..SHORTEST])];
    plain.into_iter().chain(unusual.iter().map(|(name, data)| (*name, &data[..])))
}

fn unusual_codes(case: &Case, clean: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let format = case.codec.format();
    let specials =
        [("one NaN in 1,000", format.nan_code()), ("one inf in 1,000", format.infinity_code())];
    let strewn =
        |(name, code): (_, Option<u32>)| Some((name, one_in_a_thousand(clean, code? as u8)));
    let subnormal = |code: &u8| code & (format.sign_mask() | format.mantissa_mask()) as u8 | 1;
    let subnormals = ("all subnormal", clean.iter().map(subnormal).collect());
    specials.into_iter().filter_map(strewn).chain([subnormals]).collect()
}

fn judge<T>(report: &mut Report, title: &str, race: Race, unusual: &Unusual<T>) -> Result<()> {
    let speeds = race.run(101)?;
    let clean = ("16 Ki clean values", speeds["clean"]);
    report.section(&format!("{title}, off the easy path"), SPEED);
    report.figure(clean.0, clean.1);
    for (name, _) in unusual {
        report.ratio(name, speeds[*name], clean, AtLeast(0.7));
    }
    report.ratio(&format!("{SHORT} values"), speeds["short"], clean, AtLeast(0.6));
    let peer = ("minifloat", speeds["minifloat"]);
    report.figure(&format!("{SHORTEST} values, minifloat"), peer.1);
    report.ratio(&format!("{SHORTEST} values"), speeds["shortest"], peer, AtLeast(2.0));
    Ok(())
}
