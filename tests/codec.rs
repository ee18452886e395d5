//! The run-time codec against the golden table.

use picofloat::Codec;
use picofloat_testkit::{codes_with_noise, custom_specs, quick_inputs};

#[test]
fn custom_specs_match_their_tables() {
    for spec in custom_specs(400) {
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
