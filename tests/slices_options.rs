//! Every float, option and layout of the slice functions, against the reference, at each level.
//!
//! A step that holds a NaN takes a branch of its own, so each kind of input has a slice of its own.

use std::fmt::Debug;

use fastrand::Rng;
use minifloat_tables::reference;
use minifloat_tables::stream::truncate;
use picofloat::__private::Level;
use picofloat::packed::{self, PackError};
use picofloat::slice::{self, Float, Options};
use picofloat::{
    Bits, Codec, E2M1, E2M3, E4M3, E5M2, Format, Minifloat, Policy, UE8M0, random_bits,
};
use picofloat_testkit::{FloatMode, custom_specs, vendor_specs};

/// The values that the widest kernel converts at a time.
const STEP: usize = 64;
const SAMPLE: usize = 60;

/// A float as the CPU and the `half` crate convert it.
trait Oracle: Float + Debug {
    fn nearest(value: f64) -> Self;
    fn exact(self) -> f64;
    fn bits(self) -> u64;
}

macro_rules! impl_oracle {
    ($($float:ty: $nearest:expr),*) => {$(
        impl Oracle for $float {
            fn nearest(value: f64) -> Self {
                $nearest(value)
            }

            fn exact(self) -> f64 {
                self.into()
            }

            fn bits(self) -> u64 {
                self.to_bits() as _
            }
        }
    )*};
}
impl_oracle!(f64: |value| value, f32: |value| value as f32);
#[cfg(feature = "half")]
impl_oracle!(
    half::f16: |value| half::f16::from_f32(value as f32),
    half::bf16: |value| half::bf16::from_f32(value as f32)
);

/// Calls a generic function for each float.
macro_rules! for_each_float {
    ($check:ident($($argument:expr),*)) => {
        $check::<f32>($($argument),*);
        $check::<f64>($($argument),*);
        #[cfg(feature = "half")]
        $check::<half::f16>($($argument),*);
        #[cfg(feature = "half")]
        $check::<half::bf16>($($argument),*);
    };
}

#[derive(Clone, Copy, Debug)]
struct Case {
    format: Format,
    policy: Policy,
    scale: Option<f32>,
    /// The seed, and the first index.
    stochastic: Option<(u64, u64)>,
}

/// Where inputs lie.
#[derive(Clone, Copy, PartialEq)]
enum Inputs {
    /// Anywhere between neighbouring values, and past the largest.
    Between,
    /// At or just beside the points where the code changes.
    Thresholds,
    /// Among NaNs, infinities and every exponent.
    Wild,
}

impl Case {
    /// Plain, scaled, stochastic, and both.
    fn each(format: Format, policy: Policy, rng: &mut Rng) -> [Self; 4] {
        let mut scale = || match rng.u8(..8) {
            0 => [0.0, f32::INFINITY, f32::NAN, 1e-40, -1.0][rng.usize(..5)],
            1 => UE8M0::from_bits([0, 1, 254][rng.usize(..3)]).to_f32(),
            2..5 => UE8M0::from_bits(rng.u8(120..135)).to_f32(),
            _ => 8.0 * rng.f32() - 2.0,
        };
        let scales = [None, Some(scale()), None, Some(scale())];
        let mut stochastic = || {
            let first = [0, rng.u64(..), (1 << 32) - rng.u64(..200), u64::MAX - rng.u64(..200)];
            Some((rng.u64(..), first[rng.usize(..4)]))
        };
        let modes = [None, None, stochastic(), stochastic()];
        [0, 1, 2, 3].map(|at| Self { format, policy, scale: scales[at], stochastic: modes[at] })
    }

    fn options(self, start: usize) -> Options {
        let options = self.scale.map_or(Options::new(), |scale| Options::new().with_scale(scale));
        let Some((seed, first)) = self.stochastic else { return options };
        options.with_stochastic(seed, first.wrapping_add(start as u64))
    }

    fn random(self, index: usize) -> Option<u32> {
        self.stochastic.map(|(seed, first)| random_bits(seed, first.wrapping_add(index as u64)))
    }

    fn scaled(self, value: f32, operation: fn(f32, f32) -> f32) -> f32 {
        match self.scale.map(|scale| operation(value, scale)) {
            Some(result) if !result.is_nan() => result,
            Some(_) if !value.is_nan() => f32::from_bits(0x7FC0_0000),
            _ => value,
        }
    }

    fn code(self, index: usize, value: impl Oracle) -> u32 {
        let Self { format, policy, .. } = self;
        let bits = self.scaled(to_odd(value.exact()), |a, b| a / b).to_bits();
        match (self.scale, self.random(index)) {
            (_, Some(random)) => reference::encode_stochastic(format, policy, bits, random),
            (Some(_), None) => reference::encode(format, policy, bits),
            (None, None) => reference::encode_f64(format, policy, value.exact()),
        }
    }

    fn exact(self, code: u32) -> f32 {
        f32::from_bits(reference::decode(self.format, code))
    }

    fn value<F: Oracle>(self, code: u32) -> F {
        FloatMode::DEFAULT.run(|| F::nearest(self.scaled(self.exact(code), |a, b| a * b).into()))
    }

    fn inputs<F: Oracle>(self, kind: Inputs, len: usize, rng: &mut Rng) -> Vec<F> {
        let input = |index| {
            let max = self.format.max_code();
            let code = rng.u32(..max) >> [0, rng.u32(..self.format.bits())][rng.usize(..2)];
            let [low, high] = [code, code + 1].map(|code| f64::from(self.exact(code)));
            let threshold = match self.random(index) {
                Some(random) => 1.0 - f64::from(random) / 2_f64.powi(32),
                None => [0.0, 0.5][rng.usize(..2)],
            };
            let nudge = [0.0, 1e-15, -1e-15, 1e-7, -1e-7][rng.usize(..5)];
            let magnitude = match (kind, rng.u8(..16)) {
                (Inputs::Thresholds, _) => (low + (high - low) * threshold) * (1.0 + nudge),
                (Inputs::Wild, 0) => [f64::NAN, f64::INFINITY, f64::MAX, 5e-324][rng.usize(..4)],
                (Inputs::Wild, _) => f32::from_bits(rng.u32(..)).into(),
                (_, 0) => 0.0,
                (_, 1) => f64::from(self.exact(max)) * (1.0 + rng.f64()),
                (_, 2) => high * 0.5_f64.powi(rng.i32(0..40)),
                _ => low + (high - low) * rng.f64(),
            };
            let value = magnitude * f64::from(self.scale.unwrap_or(1.0));
            let value = if kind == Inputs::Wild { magnitude } else { value };
            F::nearest(if rng.bool() { value } else { -value })
        };
        FloatMode::DEFAULT.run(|| (0..len).map(input).collect())
    }

    /// Checks `values`, the elements from `start` on, both ways, in the integers that `start` picks.
    fn check<F: Oracle>(self, start: usize, values: &[F], codes: &[u32]) {
        let fits = |bits| self.format.bits() <= bits;
        if fits(8) {
            self.check_as::<F, u8>(start, values, codes);
        }
        if fits(16) && start.is_multiple_of(2) {
            self.check_as::<F, u16>(start, values, codes);
        } else if !fits(8) || start == 1 {
            self.check_as::<F, u32>(start, values, codes);
        }
    }

    /// `B` holds a code, and is also the word of the stream.
    fn check_as<F: Oracle, B: Bits>(self, start: usize, values: &[F], codes: &[u32]) {
        let (codec, options) = (Codec::new(self.format, self.policy), self.options(start));
        let wide = |codes: &[B]| codes.iter().map(|&code| code.into()).collect::<Vec<u32>>();
        let words = packed::packed_len(self.format, codes.len()).div_ceil(size_of::<B>());
        let mut packed = vec![B::default(); words];
        packed::pack_codes(self.format, codes, &mut packed).unwrap();
        let wanted: Vec<u64> = codes.iter().map(|&code| self.value::<F>(code).bits()).collect();
        let decoded = |decode: &dyn Fn(&mut [F])| {
            let mut buffer = vec![F::nearest(-77.0); start + codes.len()];
            decode(&mut buffer[start..]);
            buffer[start..].iter().map(|value| value.bits()).collect::<Vec<_>>()
        };
        Level::force_each(|| {
            let mut loose = vec![truncate::<B>(0xA5A5_A5A5); codes.len()];
            codec.encode_slice_with(values, &mut loose, options).unwrap();
            self.compare("encode", &wide(&loose), codes);
            let mut stream = vec![truncate::<B>(u32::MAX); words];
            codec.encode_packed(values, &mut stream, options).unwrap();
            self.compare("encode_packed", &stream, &packed);

            let got = decoded(&|values| codec.decode_slice_with(&loose, values, options).unwrap());
            self.compare("decode", &got, &wanted);
            let got = decoded(&|values| codec.decode_packed(&stream, values, options).unwrap());
            self.compare("decode_packed", &got, &wanted);
        });
    }

    fn compare<T: PartialEq + Debug>(self, operation: &str, got: &[T], wanted: &[T]) {
        if let Some(at) = (0..wanted.len()).find(|&at| got[at] != wanted[at]) {
            let (len, got, wanted) = (wanted.len(), &got[at], &wanted[at]);
            let case = (Level::current(), self);
            panic!("{operation} at {at} of {len} gave {got:X?}, not {wanted:X?}: {case:?}");
        }
    }

    fn codes(self, values: &[impl Oracle]) -> Vec<u32> {
        let codes = values.iter().enumerate().map(|(index, &value)| self.code(index, value));
        FloatMode::DEFAULT.run(|| codes.collect())
    }
}

/// Truncates, and sets the last bit if that lost anything.
fn to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if value.is_nan() || f64::from(nearest) == value {
        return nearest;
    }
    f32::from_bits((nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs())) | 1)
}

fn check_inputs<F: Oracle>(case: Case, len: usize, rng: &mut Rng) {
    for kind in [Inputs::Between, Inputs::Thresholds, Inputs::Wild] {
        let values = case.inputs::<F>(kind, len, rng);
        let start = rng.usize(..12);
        case.check(start, &values[start..], &case.codes(&values)[start..]);
    }
}

fn predefined() -> Vec<(Format, Policy)> {
    macro_rules! specs {
        ($($(#[$doc:meta])* $name:ident $options:tt $aliases:tt;)*) => {
            vec![$((picofloat::$name::FORMAT, picofloat::$name::POLICY)),*]
        };
    }
    let halves = [(5, 10), (8, 7)].map(|(e, m)| Format::builder(e, m).build().unwrap());
    let mut specs = picofloat_testkit::with_predefined!(specs);
    specs.extend(halves.map(|format| (format, Policy::default_for(format))));
    specs
}

fn check_specs(specs: impl IntoIterator<Item = (Format, Policy)>, len: usize) {
    let mut rng = Rng::with_seed(4);
    for (format, policy) in specs {
        for case in Case::each(format, policy, &mut rng) {
            for_each_float!(check_inputs(case, len, &mut rng));
        }
    }
}

fn other_specs() -> impl Iterator<Item = (Format, Policy)> {
    custom_specs(300).into_iter().chain(vendor_specs()).map(|spec| (spec.format, spec.policy))
}

#[test]
fn every_float_mode_and_width_matches_the_reference() {
    check_specs(predefined(), 1000);
    check_specs(other_specs().take(SAMPLE), 150);
}

/// Apart, so that an emulator can pass them by.
#[test]
fn the_remaining_specs_match_too() {
    check_specs(other_specs().skip(SAMPLE), 150);
}

#[test]
fn long_slices_keep_their_place_as_the_index_carries() {
    let mut rng = Rng::with_seed(5);
    for codec in [E2M1::CODEC, E2M3::CODEC, E4M3::CODEC] {
        for case in Case::each(codec.format(), codec.policy(), &mut rng) {
            let stochastic = case.stochastic.map(|(seed, _)| (seed, (1 << 32) - 5000));
            for_each_float!(check_inputs(Case { stochastic, ..case }, 6001, &mut rng));
        }
    }
}

/// Each piece must also give the codes that the whole does, so this covers chunking.
fn check_shapes<F: Oracle>(case: Case, rng: &mut Rng) {
    let (offsets, long) = (STEP / size_of::<F>(), 1024);
    let values = case.inputs::<F>(Inputs::Between, 4 * offsets + long, rng);
    let codes = case.codes(&values);
    // Only a long slice is aligned first.
    let short = (0..=3 * STEP + 4).map(|len| (len % 5, len));
    for (start, len) in short.chain((0..offsets).map(|start| (start, long + 3 * start))) {
        case.check(start, &values[start..][..len], &codes[start..][..len]);
    }
}

#[test]
fn every_length_and_offset_works() {
    let mut rng = Rng::with_seed(6);
    for (e, m) in [(2, 1), (2, 2), (3, 2), (4, 2), (4, 3), (5, 4), (5, 10)] {
        let format = Format::builder(e, m).build().unwrap();
        for case in Case::each(format, Policy::default_for(format), &mut rng) {
            for_each_float!(check_shapes(case, &mut rng));
        }
    }
}

#[test]
fn declared_types_match_the_reference() {
    Level::force_each(check_a_declared_type);
}

fn check_a_declared_type() {
    let mut rng = Rng::with_seed(7);
    for case in Case::each(E2M3::FORMAT, E2M3::POLICY, &mut rng) {
        for (kind, len) in [(Inputs::Wild, STEP - 1), (Inputs::Between, 99)] {
            let (values, options) = (case.inputs::<f32>(kind, len, &mut rng), case.options(0));
            let (mut codes, mut unpacked) = (vec![E2M3::ZERO; len], vec![E2M3::ZERO; len]);
            let mut stream = vec![0xFF_u8; packed::packed_len(E2M3::FORMAT, len)];
            slice::encode_with(&values, &mut codes, options).unwrap();
            slice::encode_packed::<E2M3>(&values, &mut stream, options).unwrap();
            packed::unpack(&stream, &mut unpacked).unwrap();
            let [mut loose, mut dense] = [values.clone(), values.clone()];
            slice::decode_with(&codes, &mut loose, options).unwrap();
            slice::decode_packed::<E2M3>(&stream, &mut dense, options).unwrap();
            for (at, code) in case.codes(&values).into_iter().enumerate() {
                let value = case.value::<f32>(code).to_bits();
                assert_eq!([codes[at].to_bits(), unpacked[at].to_bits()], [code as u8; 2]);
                assert_eq!([loose[at].to_bits(), dense[at].to_bits()], [value; 2]);
            }
        }
    }
}

#[test]
fn casts_round_once() {
    Level::force_each(check_casts);
}

fn check_casts() {
    let wanted =
        |from, (to, policy), code| reference::encode(to, policy, reference::decode(from, code));
    let mut rng = Rng::with_seed(8);
    for (from, from_policy) in predefined() {
        for to in predefined() {
            let len = [STEP - 1, 2050][rng.usize(..2)];
            let input: Vec<u32> = (0..len).map(|_| rng.u32(..)).collect();
            let (mut output, target) = (vec![0_u32; len], Codec::new(to.0, to.1));
            Codec::new(from, from_policy).cast_slice(&input, &target, &mut output).unwrap();
            let wanted = input.iter().map(|&code| wanted(from, to, code));
            assert!(wanted.eq(output), "{from} to {}", to.0);
        }
    }
    for len in [STEP - 1, 0x7C, 256] {
        let input: Vec<E5M2> = (0..len).map(|code| E5M2::from_bits(code as u8)).collect();
        let mut output = vec![E4M3::MAX; len];
        slice::cast(&input, &mut output).unwrap();
        let wanted =
            (0..len).map(|code| wanted(E5M2::FORMAT, (E4M3::FORMAT, E4M3::POLICY), code as u32));
        assert!(wanted.eq(output.iter().map(|code| code.to_bits().into())));
    }
}

fn check_max_magnitude<F: Oracle>() {
    assert_eq!(slice::max_magnitude::<F>(&[]).bits(), 0);
    for (len, place) in (1..150).flat_map(|len| (0..len).map(move |place| (len, place))) {
        let mut values = vec![F::nearest(2.0); len];
        values[place] = F::nearest(-3.0);
        assert_eq!(slice::max_magnitude(&values).exact(), 3.0);
        values.fill(F::nearest(f64::INFINITY));
        values[place] = F::nearest(-f64::NAN);
        assert!(slice::max_magnitude(&values).exact().is_nan());
    }
}

#[test]
fn the_largest_magnitude_is_found_anywhere_and_keeps_nan() {
    Level::force_each(|| {
        for_each_float!(check_max_magnitude());
    });
}

#[test]
fn a_stream_of_the_wrong_size_is_refused_untouched() {
    for (len, needed, actual) in [(3, 2, 1), (3, 2, 3), (99, 50, 49), (99, 50, 51)] {
        let (mut values, mut stream) = (vec![1.0_f32; len], vec![0xFF_u8; actual]);
        let error = Err(PackError::Length { needed, actual });
        assert_eq!(slice::encode_packed::<E2M1>(&values, &mut stream, Options::new()), error);
        assert_eq!(slice::decode_packed::<E2M1>(&stream, &mut values, Options::new()), error);
        assert_eq!((values, stream), (vec![1.0; len], vec![0xFF; actual]));
    }
}

#[test]
fn nothing_allocates() {
    let options = Options::new().with_scale(0.3).with_stochastic(1, 2);
    let (mut values, mut stream) = ([1.0_f32; 100], [0_u8; 75]);
    let counted = allocation_counter::measure(|| {
        slice::encode_packed::<E2M3>(&values, &mut stream, options).unwrap();
        slice::decode_packed::<E2M3>(&stream, &mut values, options).unwrap();
        slice::cast(&[E5M2::MAX; 100], &mut [E4M3::MAX; 100]).unwrap();
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
#[should_panic = "encode at"]
fn the_harness_catches_an_index_that_is_one_out() {
    let (format, policy) = (E4M3::FORMAT, E4M3::POLICY);
    let case = Case { format, policy, scale: None, stochastic: Some((1, 0)) };
    let values = case.inputs::<f32>(Inputs::Between, 64, &mut Rng::with_seed(9));
    case.check(1, &values, &case.codes(&values));
}
