//! The other conversions of slices, in the cache: halves, packed codes, scales and stochastic rounding.

use anyhow::Result;
use half::{bf16, f16};
use minifloat_tables::reference;
use picofloat::slice::{Float, Options};
use picofloat::{Codec, E2M1, E2M3, E3M2, E4M3, E5M2, Minifloat, packed, random_bits};
use picofloat_benchmarks::race::{Output, Race};
use picofloat_benchmarks::report::Report;
use picofloat_benchmarks::report::Target::AtLeast;
use picofloat_benchmarks::{SMALL, SPEED, normal_values};

use crate::peers::Peers;
use crate::pytorch::PyTorch;

const ROUNDS: usize = 101;

pub fn run(peers: &Peers, pytorch: &PyTorch, report: &mut Report) -> Result<()> {
    let values = normal_values(SMALL);
    for fp8 in [("E4M3", "float8_e4m3fn", E4M3::CODEC), ("E5M2", "float8_e5m2", E5M2::CODEC)] {
        against_peers(peers, pytorch, ("f16", "float16", f16::from_f32), fp8, &values, report)?;
        against_peers(peers, pytorch, ("bf16", "bfloat16", bf16::from_f32), fp8, &values, report)?;
    }
    against_plain(&values, report)
}

/// Each format comes with our name for it and PyTorch's.
fn against_peers<H: Float + Output + Into<f32>>(
    peers: &Peers,
    pytorch: &PyTorch,
    (half, half_dtype, nearest): (&str, &str, impl Fn(f32) -> H + Copy),
    (fp8, fp8_dtype, codec): (&str, &str, Codec),
    values: &[f32],
    report: &mut Report,
) -> Result<()> {
    let format = codec.format();
    let code_of = |value: H| reference::encode(format, codec.policy(), value.into().to_bits());
    let value_of =
        |code: u8| nearest(f32::from_bits(reference::decode(format, code.into()))).bits();
    let halves: Vec<H> = values.iter().copied().map(nearest).collect();
    let codes: Vec<u8> = halves.iter().map(|&value| code_of(value) as u8).collect();
    let numkong = |direction| format!("numkong_{half}_{fp8}_{direction}");

    let (mut encoding, mut decoding) = (Race::default(), Race::default());
    let encode = |values: &[H], codes: &mut [u8]| codec.encode_slice(values, codes).unwrap();
    encoding.enter("NumKong", &halves, peers.conversion::<H, u8>(numkong("encode"))?, code_of);
    encoding.enter(
        "PyTorch",
        &halves,
        pytorch.conversion::<H, u8>(half_dtype, fp8_dtype)?,
        code_of,
    );
    encoding.enter("picofloat", &halves, encode, code_of);
    let decode = |codes: &[u8], values: &mut [H]| codec.decode_slice(codes, values).unwrap();
    decoding.enter("NumKong", &codes, peers.conversion::<u8, H>(numkong("decode"))?, value_of);
    decoding.enter(
        "PyTorch",
        &codes,
        pytorch.conversion::<u8, H>(fp8_dtype, half_dtype)?,
        value_of,
    );
    decoding.enter("picofloat", &codes, decode, value_of);

    for (from, to, race) in [(half, fp8, encoding), (fp8, half, decoding)] {
        let speeds = race.run(ROUNDS)?;
        let [numkong, pytorch] = ["NumKong", "PyTorch"].map(|peer| (peer, speeds[peer]));
        report.section(&format!("{from} to {to}, 16 Ki values"), SPEED);
        report.figure(numkong.0, numkong.1);
        report.figure(pytorch.0, pytorch.1);
        let fastest = if numkong.1 > pytorch.1 { numkong } else { pytorch };
        report.ratio("picofloat", speeds["picofloat"], fastest, AtLeast(2.0));
    }
    Ok(())
}

/// A conversion between `f32` and the bit stream, which for FP8 is a byte a code.
struct Case {
    name: &'static str,
    codec: Codec,
    scale: Option<f32>,
    seed: Option<u64>,
}

impl Case {
    fn options(&self) -> Options {
        let options = self.scale.map_or(Options::new(), |scale| Options::new().with_scale(scale));
        self.seed.map_or(options, |seed| options.with_stochastic(seed, 0))
    }

    /// The reference's codes, and their stream.
    fn expected(&self, values: &[f32]) -> (Vec<u32>, Vec<u8>) {
        let (format, policy) = (self.codec.format(), self.codec.policy());
        let code = |(index, value): (u64, &f32)| {
            let bits = (value / self.scale.unwrap_or(1.0)).to_bits();
            match self.seed {
                Some(seed) => {
                    reference::encode_stochastic(format, policy, bits, random_bits(seed, index))
                }
                None => reference::encode(format, policy, bits),
            }
        };
        let codes: Vec<u32> = (0..).zip(values).map(code).collect();
        let mut stream = vec![0; packed::packed_len(format, codes.len())];
        packed::pack_codes(format, &codes, &mut stream).expect("the stream has that size");
        (codes, stream)
    }
}

fn against_plain(values: &[f32], report: &mut Report) -> Result<()> {
    let case = |name, codec, scale, seed| Case { name, codec, scale, seed };
    let cases = [
        case("E4M3", E4M3::CODEC, None, None),
        case("E2M1, packed", E2M1::CODEC, None, None),
        case("E2M3, packed", E2M3::CODEC, None, None),
        case("E3M2, packed", E3M2::CODEC, None, None),
        case("E4M3, scaled by an f32", E4M3::CODEC, Some(0.0123), None),
        case("E4M3, scaled by a UE8M0", E4M3::CODEC, Some(1.0 / 64.0), None),
        case("E4M3, stochastic", E4M3::CODEC, None, Some(1)),
        case("E2M1, packed, stochastic", E2M1::CODEC, None, Some(1)),
    ];
    let expected = cases.each_ref().map(|case| case.expected(values));
    let (mut encoding, mut decoding) = (Race::default(), Race::default());
    for (case, (codes, stream)) in cases.iter().zip(&expected) {
        let (codec, options) = (case.codec, case.options());
        let encode = move |values: &[f32], stream: &mut [u8]| {
            codec.encode_packed(values, stream, options).unwrap()
        };
        encoding.enter_by_index(case.name, values, stream.len(), encode, |at| stream[at].into());
        let decode = move |stream: &[u8], values: &mut [f32]| {
            codec.decode_packed(stream, values, options).unwrap()
        };
        let value = move |index: usize| {
            let value = f32::from_bits(reference::decode(codec.format(), codes[index]));
            (value * case.scale.unwrap_or(1.0)).to_bits()
        };
        if case.seed.is_none() {
            decoding.enter_by_index(case.name, stream, values.len(), decode, value);
        }
    }
    for (title, race) in
        [("Encode f32, 16 Ki values", encoding), ("Decode to f32, 16 Ki values", decoding)]
    {
        let speeds = race.run(ROUNDS)?;
        report.section(title, SPEED);
        report.figure("E4M3", speeds["E4M3"]);
        for case in cases[1..].iter().filter(|case| speeds.contains_key(case.name)) {
            let share = if case.seed.is_some() { 0.25 } else { 0.7 };
            report.ratio(case.name, speeds[case.name], ("E4M3", speeds["E4M3"]), AtLeast(share));
        }
    }
    Ok(())
}
