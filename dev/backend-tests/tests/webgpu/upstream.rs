//! What the test suites of CubeCL and AMD pin on a device, as calls from a kernel of one's own.

use anyhow::Result;
use picofloat_codegen::Part;

use crate::modules::elements;
use crate::{POISON, shader};

/// An expression, and the word that it must give. `F(x)` and `U(x)` hide `x` from the compiler.
type Assertion = (String, u32);

const OPAQUE_HELPERS: &str = "fn U(word: u32) -> u32 { return word ^ driver_input[0]; }
fn F(value: f32) -> f32 { return bitcast<f32>(U(bitcast<u32>(value))); }
fn bits(value: f32) -> u32 { return bitcast<u32>(value); }";

/// All the formats meet in one kernel.
fn check(specs: &[&str], parts: &[Part], facts: &[Assertion]) -> Result<()> {
    let stores =
        facts.iter().enumerate().map(|(i, (call, _))| format!("driver_output[{i}] = {call};\n"));
    let stores: String = stores.collect();
    let own = format!("{OPAQUE_HELPERS}\n@compute @workgroup_size(1) fn facts() {{\n{stores}}}");
    let mut words = vec![POISON; facts.len()];
    shader(&elements(specs, parts)?, &own)?.call("facts", 1, &[0], &mut words)?;
    for ((call, expected), actual) in facts.iter().zip(words) {
        assert!(actual == *expected, "{call} gave {actual:#X}, not {expected:#X}");
    }
    Ok(())
}

fn assertion(call: &str, expected: u32) -> Assertion {
    (call.into(), expected)
}

/// Exactly these values, as an array.
fn floats(values: impl IntoIterator<Item = f32>) -> String {
    let values = values.into_iter().map(|value| format!("bitcast<f32>(U({}u)),", value.to_bits()));
    format!("array({})", values.collect::<String>())
}

#[test]
fn casts_of_a_word() -> Result<()> {
    let values = [-2.1, 1.8, 0.4, 1.2, 0.0, 0.0, 0.0, 0.0];
    let mut facts = Vec::new();
    for (name, lanes, word, decoded) in [
        ("e4m3", 4, 0x3A2D_3EC0_u32, [-2.0_f32, 1.75, 0.40625, 1.25]),
        ("e5m2", 4, 0x3D36_3FC0, [-2.0, 1.75, 0.375, 1.25]),
        ("e2m3", 4, 0x0A03_0E30, [-2.0, 1.75, 0.375, 1.25]),
        ("e3m2", 4, 0x0D06_0F30, [-2.0, 1.75, 0.375, 1.25]),
        ("e2m1", 8, 0x214C, [-2.0, 2.0, 0.5, 1.0]),
    ] {
        facts.push((
            format!("{name}_encode_word({})", floats(values.into_iter().take(lanes))),
            word,
        ));
        for (lane, value) in decoded.into_iter().enumerate() {
            facts.push((format!("bits({name}_decode_word(U({word}u))[{lane}])"), value.to_bits()));
        }
    }
    check(&["E4M3", "E5M2", "E2M3", "E3M2", "E2M1"], &[], &facts)
}

#[test]
fn ue8m0_rounds_up_and_tf32_breaks_ties_away() -> Result<()> {
    let powers = floats([2.0, 1024.0, 57312.0, 2_f32.powi(127)]);
    let mut facts = vec![
        (format!("ue8m0_encode_word({powers})"), 0xFE8F_8980),
        (format!("ue8m0_encode_word({})", floats([1.25, 1.5, 5.0, 6.0])), 0x8282_8080),
        assertion("ue8m0_decode(U(0))", (f32::MIN_POSITIVE / 2.0).to_bits()),
        assertion("ue8m0_decode(U(0xFF))", f32::NAN.to_bits()),
    ];
    let (tie, above) = (1.0 + 2_f32.powi(-11), 1.0 + 2_f32.powi(-10));
    for (value, rounded) in
        [(tie.next_down(), 1.0), (tie, above), (tie.next_up(), above), (-tie, -above)]
    {
        let call = format!("tf32_decode(tf32_encode(U({}u)))", value.to_bits());
        facts.push((call, rounded.to_bits()));
    }
    check(&["UE8M0", "Tf32"], &[], &facts)
}

#[test]
fn logic_and_dot_products() -> Result<()> {
    let facts = [
        assertion("e4m3_from_bool(bool(U(1)))", 0x38),
        assertion("e4m3_from_bool(bool(U(0)))", 0),
        assertion("u32(e4m3_to_bool(U(0)) || e4m3_to_bool(U(0x80)))", 0),
        assertion("u32(e4m3_to_bool(U(1)) && e4m3_to_bool(U(0x7F)))", 1),
        assertion("u32(e4m3_bits_equal(U(0x7F), U(0x7F)))", 1),
        assertion("u32(e4m3_bits_equal(U(0x80), U(0)))", 0),
        assertion("u32(e2m1_impl_dp4a(U(0x04030201), U(0x08070605), 10))", 80),
        assertion("u32(e2m1_impl_dp4a(U(0x80FF), U(0x7F01), 0))", (-16_257_i32).cast_unsigned()),
        assertion("u32(e2m1_impl_dp4a(U(1), U(1), 0x7FFFFFFF))", 0x8000_0000),
        // 1, 2, 3, 4 by itself.
        assertion("bits(e4m3_dot_word(U(0x48444038), U(0x48444038)))", 30_f32.to_bits()),
        assertion("bits(e2m1_dot_word(U(0x6542), U(0x6542)))", 30_f32.to_bits()),
    ];
    check(&["E4M3", "E2M1"], &[Part::Logic, Part::Dot], &facts)
}

#[test]
fn amd_conversions() -> Result<()> {
    let pair = floats([1.0, 2.0, 0.0, 0.0]);
    let fp4 = floats([0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0]);
    // Codes 0 to 15, twice.
    let fp6 = floats((0..32_u8).map(|lane| f32::from(lane % 16) / 8.0));
    let facts = [
        (format!("e4m3_encode_word({pair})"), 0x4038),
        (format!("e5m2_encode_word({pair})"), 0x403C),
        assertion("bits(e4m3_decode_word(U(0x48444038))[2])", 3_f32.to_bits()),
        assertion(
            "e4m3_from_f32_scaled(F(1), F(2)) | (e4m3_from_f32_scaled(F(2), F(2)) << 8)",
            0x3830,
        ),
        assertion("bits(e4m3_to_f32_scaled(U(0x30), F(2)))", 1_f32.to_bits()),
        assertion("e4m3_from_f32_stochastic(F(1), U(0))", 0x38),
        assertion("e2m1_from_f32_scaled_stochastic(F(3), F(2), U(0xDEADBEEF))", 3),
        (format!("e2m1_encode_word({fp4})"), 0x7654_3210),
        assertion("e2m1_encode(U(0x7F800000))", 7),
        assertion("e2m1_encode(U(0x7FC00000))", 0),
        (format!("e2m3_encode_x32({fp6})[0]"), 0x440C_2040),
        (format!("e2m3_encode_x32({fp6})[5]"), 0x3CE3_4C2C),
    ];
    let specs = ["E4M3", "E5M2", "E2M3", "E2M1 < nan_to: zero >"];
    check(&specs, &[Part::Scaled, Part::Stochastic], &facts)
}
