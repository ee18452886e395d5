//! Slices against the golden table, at each level that the CPU has.
//!
//! A step that holds a NaN or an infinity takes a branch of its own, so finite inputs are also tried
//! apart.

use std::fmt::Debug;

use picofloat::__private::Level;
use picofloat::{Bits, Codec, Format, Minifloat, Policy, SliceError, Specials, slice};
use picofloat_testkit::{GoldenTable, codes_with_noise, custom_specs, quick_inputs, vendor_specs};

/// The values that the widest kernel converts at a time.
const STEP: usize = 64;

/// Inputs beside the table's answers, all as bits.
type Cases = Vec<(u32, u32)>;
type Convert<'a, I, O> = &'a dyn Fn(&[I], &mut [O]) -> Result<(), SliceError>;
type FromAndToBits<T> = (fn(u32) -> T, fn(T) -> u32);

/// The three operations of one format and policy, on codes of type `C`.
struct Subject<'a, C> {
    name: &'a str,
    format: Format,
    table: GoldenTable,
    from_bits: fn(u32) -> C,
    to_bits: fn(C) -> u32,
    encode: Convert<'a, f32, C>,
    decode: Convert<'a, C, f32>,
    round: &'a dyn Fn(&mut [f32]),
}

/// How inputs are cut into calls.
#[derive(Clone, Copy)]
enum Cuts {
    /// All of a quick check at once, and the row boundaries in slices shorter than a step.
    WholeAndShort,
    /// Every length up to a few steps, and every offset within a vector.
    EveryShape,
}

impl<C: Copy> Subject<'_, C> {
    fn check(&self, cuts: Cuts) {
        let Self { name, table, .. } = self;
        let is_finite = |bits| f32::from_bits(bits).is_finite();
        let inputs = match cuts {
            Cuts::WholeAndShort => quick_inputs(table),
            Cuts::EveryShape => table.rows().iter().flat_map(|row| [row.first, row.last]).collect(),
        };
        let encoded: Cases = inputs.iter().map(|&bits| (bits, table.encode(bits))).collect();
        // Rounding in place only joins the other two, so a sample will do.
        let sample = encoded.iter().step_by(encoded.len() / (1 << 15) + 1);
        let rounded: Cases = sample.map(|&(bits, code)| (bits, table.decode(code))).collect();
        let codes = codes_with_noise(self.format);
        let decoded = codes.iter().map(|&code| (code, table.decode(code))).collect();

        let (value, code) =
            ((f32::from_bits as _, f32::to_bits as _), (self.from_bits, self.to_bits));
        for cases in mixes(encoded, |&(input, _)| is_finite(input)) {
            cuts.run(name, &cases, f32::from_bits, code, |i, o| (self.encode)(i, o).unwrap());
        }
        for cases in mixes(decoded, |&(_, output)| is_finite(output)) {
            cuts.run(name, &cases, self.from_bits, value, |i, o| (self.decode)(i, o).unwrap());
        }
        cuts.run(name, &rounded, f32::from_bits, value, |input, output| {
            output.copy_from_slice(input);
            (self.round)(output);
        });
    }
}

/// The cases as they came; the finite ones alone; and special ones strewn thinly among those, so
/// that each place in a step holds the only special one of some step.
fn mixes(cases: Cases, is_finite: impl Fn(&(u32, u32)) -> bool) -> [Cases; 3] {
    let (finite, special): (Cases, Cases) = cases.iter().partition(|case| is_finite(case));
    let special = special.iter().cycle().step_by(special.len() / STEP + 1);
    let mut strewn: Cases = finite.iter().copied().cycle().take(STEP * (2 * STEP + 1)).collect();
    for (place, case) in strewn.iter_mut().step_by(2 * STEP + 1).zip(special) {
        *place = *case;
    }
    let at_least = |cases: Cases| cases.repeat((8 * STEP).div_ceil(cases.len()));
    [at_least(cases), at_least(finite), strewn]
}

impl Cuts {
    fn run<I: Copy, O: Copy>(
        self,
        name: &str,
        cases: &[(u32, u32)],
        input_from_bits: fn(u32) -> I,
        (from_bits, to_bits): FromAndToBits<O>,
        convert: impl Fn(&[I], &mut [O]),
    ) {
        // Each output starts as the complement of its answer, and the cells around it must stay so.
        let call = |cases: &[(u32, u32)], start: usize, len: usize| {
            let inputs: Vec<I> = cases.iter().map(|case| input_from_bits(case.0)).collect();
            let blank: Vec<O> = cases.iter().map(|case| from_bits(!case.1)).collect();
            let span = start..start + len;
            for level in Level::available() {
                let mut outputs = blank.clone();
                level.force(|| convert(&inputs[span.clone()], &mut outputs[span.clone()]));
                for (index, (&(input, answer), output)) in cases.iter().zip(outputs).enumerate() {
                    let wanted = if span.contains(&index) { answer } else { to_bits(blank[index]) };
                    let got = to_bits(output);
                    assert!(
                        got == wanted,
                        "{name}, {level:?}: {input:#X} gave {got:#X} at {index} of {span:?}"
                    );
                }
            }
        };
        match self {
            Self::WholeAndShort => {
                call(cases, 0, cases.len());
                cases.chunks(15).take(64).for_each(|short| call(short, 0, short.len()));
            }
            Self::EveryShape => {
                // Only a long slice is aligned first.
                let cases = cases.repeat(1400_usize.div_ceil(cases.len()));
                let short = (0..=3 * STEP).map(|len| (len % 7, len));
                let long =
                    (0..STEP / 4).flat_map(|start| (0..STEP).map(move |rest| (start, 1024 + rest)));
                short
                    .chain(long)
                    .for_each(|(start, len)| call(&cases[..start + len + STEP], start, len));
            }
        }
    }
}

fn truncate<B: Bits + TryFrom<u32, Error: Debug>>(code: u32) -> B {
    B::try_from(code & u32::MAX >> (32 - 8 * size_of::<B>())).unwrap()
}

fn check_codec<B: Bits + TryFrom<u32, Error: Debug>>(codec: Codec, cuts: Cuts) {
    let subject = Subject::<B> {
        name: &format!("{}, {:?}", codec.format(), codec.policy()),
        format: codec.format(),
        table: GoldenTable::new(codec.format(), codec.policy()),
        from_bits: truncate,
        to_bits: B::into,
        encode: &|values, codes| codec.encode_slice(values, codes),
        decode: &|codes, values| codec.decode_slice(codes, values),
        round: &|values| codec.round_slice(values),
    };
    subject.check(cuts);
}

fn check_type<T: Minifloat<Bits: TryFrom<u32, Error: Debug>>>(cuts: Cuts) {
    let subject = Subject::<T> {
        name: std::any::type_name::<T>(),
        format: T::FORMAT,
        table: GoldenTable::new(T::FORMAT, T::POLICY),
        from_bits: |code| T::from_bits(truncate(code)),
        to_bits: |code| code.to_bits().into(),
        encode: &|values, codes| slice::encode(values, codes),
        decode: &|codes, values| slice::decode(codes, values),
        round: &|values| slice::round::<T>(values),
    };
    subject.check(cuts);
}

fn default_codec(e: u32, m: u32) -> Codec {
    let format = Format::builder(e, m).build().unwrap();
    Codec::new(format, Policy::default_for(format))
}

#[test]
fn predefined_types_match_their_tables() {
    macro_rules! check_each {
        ($($(#[$doc:meta])* $name:ident $options:tt $aliases:tt;)*) => {
            $(check_type::<picofloat::$name>(Cuts::WholeAndShort);)*
        };
    }
    picofloat_testkit::with_predefined!(check_each);
}

#[test]
fn custom_specs_match_their_tables() {
    for spec in custom_specs(200) {
        let codec = Codec::new(spec.format, spec.policy);
        match spec.format.bits() {
            ..=8 => check_codec::<u8>(codec, Cuts::WholeAndShort),
            9..=16 => check_codec::<u16>(codec, Cuts::WholeAndShort),
            _ => check_codec::<u32>(codec, Cuts::WholeAndShort),
        }
    }
}

#[test]
fn vendors_policies_match_their_tables() {
    for spec in vendor_specs() {
        let codec = Codec::new(spec.format, spec.policy);
        match spec.format.bits() {
            ..=8 => check_codec::<u8>(codec, Cuts::WholeAndShort),
            _ => check_codec::<u16>(codec, Cuts::WholeAndShort),
        }
    }
}

/// The fast kernels have conditions on the bias, so try either side of each.
#[test]
fn narrow_formats_match_at_extreme_biases() {
    for (m, signed) in (0..8).flat_map(|m| [(m, true), (m, false)]) {
        let builder = Format::builder(8 - m - u32::from(signed), m).specials(Specials::Finite);
        let builder = if signed { builder } else { builder.unsigned() };
        let (lowest, m) = ((1 << (8 - m - u32::from(signed))) - 128, m as i32);
        for bias in [lowest, 125, 126, 134 - m, 135 - m] {
            if let Ok(format) = builder.bias(bias).build() {
                let codec = Codec::new(format, Policy::default_for(format));
                check_codec::<u8>(codec, Cuts::WholeAndShort);
            }
        }
    }
}

#[test]
fn every_length_and_alignment_works() {
    check_type::<picofloat::E4M3>(Cuts::EveryShape);
    check_type::<picofloat::UE8M0>(Cuts::EveryShape);
    check_codec::<u16>(default_codec(5, 10), Cuts::EveryShape);
}

#[test]
fn an_integer_may_be_wider_than_the_format() {
    check_codec::<u16>(default_codec(5, 2), Cuts::WholeAndShort);
    check_codec::<u32>(default_codec(5, 2), Cuts::WholeAndShort);
}

#[test]
#[should_panic = "0x3 gave 0xFFFFFFFC at 102 of 6..103"]
fn the_harness_catches_an_unwritten_cell() {
    Cuts::EveryShape.run(
        "planted",
        &[(3, 3); 256],
        |x| x,
        (|x| x, |x| x),
        |input, output| {
            let len = input.len().min(96);
            output[..len].copy_from_slice(&input[..len]);
        },
    );
}

#[test]
fn errors_give_both_sizes_and_write_nothing() {
    let (mut values, mut bytes) = ([1.0; 100], [7_u8; 100]);
    let mut codes = [picofloat::E4M3::from_bits(7); 99];
    let (e5m2, f16) = (default_codec(5, 2), default_codec(5, 10));
    let too_long = "the input has 100 elements, but the output has 99";
    let too_short = "the input has 99 elements, but the output has 100";
    let too_narrow = "a code has 16 bits, which a u8 cannot hold";
    for (result, message) in [
        (slice::encode(&values, &mut codes), too_long),
        (slice::decode(&codes, &mut values), too_short),
        (e5m2.encode_slice(&values, &mut bytes[1..]), too_long),
        (e5m2.decode_slice(&bytes[1..], &mut values), too_short),
        (f16.encode_slice(&values, &mut bytes), too_narrow),
        (f16.decode_slice(&bytes, &mut values), too_narrow),
    ] {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
    assert_eq!((values, bytes, codes.map(|code| code.to_bits())), ([1.0; 100], [7; 100], [7; 99]));
}

#[test]
fn nothing_allocates() {
    let mut values: Vec<f32> = (0..5000).map(|index| 100.0 / index as f32).collect();
    let (mut codes, mut halves) = (vec![picofloat::E4M3::default(); 5000], vec![0_u16; 5000]);
    let f16 = default_codec(5, 10);
    let counted = allocation_counter::measure(|| {
        for len in [STEP - 1, values.len()] {
            let values = &mut values[..len];
            f16.encode_slice(values, &mut halves[..len]).unwrap();
            f16.decode_slice(&halves[..len], values).unwrap();
            f16.round_slice(values);
            slice::encode(values, &mut codes[..len]).unwrap();
            slice::decode(&codes[..len], values).unwrap();
            slice::round::<picofloat::E4M3>(values);
        }
    });
    assert_eq!(counted.count_total, 0);
    let planted = allocation_counter::measure(|| drop(std::hint::black_box(values.clone())));
    assert_eq!(planted.count_total, 1);
}
