//! The run-time codec against the golden table and the reference.

use minifloat_tables::reference;
use picofloat::{Codec, EncodeError, Overflow};
use picofloat_testkit::{
    CustomSpec, codes_with_noise, custom_specs, quick_inputs, vendor_specs, widen,
};

fn specs() -> Vec<CustomSpec> {
    [custom_specs(300), vendor_specs()].concat()
}

#[test]
fn both_directions_match_the_table() {
    for spec in specs() {
        let (codec, table) = (Codec::new(spec.format, spec.policy), spec.table());
        for bits in quick_inputs(&table) {
            let code = codec.encode(f32::from_bits(bits));
            assert_eq!(code, table.encode(bits), "{}: {bits:#X}", spec.text);
        }
        for code in codes_with_noise(spec.format) {
            let bits = codec.decode(code).to_bits();
            assert_eq!(bits, table.decode(code), "{}: {code:#X}", spec.text);
        }
    }
}

/// Where the format has a NaN, `no_saturate` shows each overflow as a code that is not finite.
#[test]
fn a_checked_encode_reports_what_saturation_hides() {
    for spec in custom_specs(300).iter().filter(|spec| spec.format.nan_code().is_some()) {
        let policy = spec.policy.with_rounding(picofloat::Rounding::NearestEven);
        let unsaturated = picofloat_testkit::GoldenTable::new(
            spec.format,
            policy.with_overflow(Overflow::NoSaturate),
        );
        let codec = Codec::new(spec.format, policy);
        for (bits, code) in
            unsaturated.rows().iter().flat_map(|row| [(row.first, row.code), (row.last, row.code)])
        {
            let value = f32::from_bits(bits);
            let expected = match f32::from_bits(unsaturated.decode(code)).is_finite() {
                true => Ok(code),
                false if value.is_nan() => Err(EncodeError::Nan),
                false => Err(EncodeError::Overflow),
            };
            assert_eq!(codec.try_encode(value), expected, "{}: {bits:#X}", spec.text);
        }
    }
}

#[test]
fn an_f64_rounds_once() {
    let mut rng = fastrand::Rng::with_seed(64);
    for spec in specs().iter().filter(|spec| spec.format.bits() <= 13) {
        let (codec, table) = (Codec::new(spec.format, spec.policy), spec.table());
        let edges = table.rows().iter().flat_map(|row| [row.first, row.last]);
        let edges = edges.map(|bits| widen(f32::from_bits(bits)).to_bits());
        let neighbours = edges.flat_map(|bits| [bits.wrapping_sub(1), bits, bits.wrapping_add(1)]);
        let extremes = [f64::MAX, f64::MIN, f64::MIN_POSITIVE, 2_f64.powi(128)].map(f64::to_bits);
        for bits in neighbours.chain(extremes).chain((0..500).map(|_| rng.u64(..))) {
            let value = f64::from_bits(bits);
            let expected = reference::encode_f64(spec.format, spec.policy, value);
            assert_eq!(codec.encode_f64(value), expected, "{}: {bits:#X}", spec.text);
        }
    }
}

#[test]
fn stochastic_rounding_matches_the_reference() {
    let mut rng = fastrand::Rng::with_seed(32);
    for spec in specs().iter().filter(|spec| spec.format.bits() <= 13) {
        let (codec, table) = (Codec::new(spec.format, spec.policy), spec.table());
        let edges = table.rows().iter().flat_map(|row| [row.first, row.last]);
        let inputs: Vec<u32> = edges.chain((0..500).map(|_| rng.u32(..))).collect();
        for bits in inputs {
            for random in [0, 1 << 31, !rng.u32(..).unbounded_shr(rng.u32(..33))] {
                let expected = reference::encode_stochastic(spec.format, spec.policy, bits, random);
                let code = codec.encode_stochastic(f32::from_bits(bits), random);
                assert_eq!(code, expected, "{}: {bits:#X} by {random:#X}", spec.text);
            }
        }
    }
}
