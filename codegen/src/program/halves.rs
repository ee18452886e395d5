//! f16 and bf16, which are formats like any other.

use minifloat_tables::{Format, Policy};

use super::{BITS, Lowering, decode, encode};
use crate::ir::{Builder, Function, Signature, Type};

pub const F16: Format = ieee(5, 10);
pub const BF16: Format = ieee(8, 7);

pub fn f16_to_f32(lowering: Lowering) -> Function {
    let doc = "The f32 bits of an f16.";
    let signature = Signature::new("impl_from_f16", &[("f16_bits", Type::U16)], Type::U32, doc);
    Builder::function(signature, |_, params| decode::decode(F16, lowering, params[0]))
}

pub fn f32_to_f16(lowering: Lowering) -> Function {
    narrow("impl_to_f16", "The nearest f16 to an f32.", F16, lowering)
}

pub fn f32_to_bf16(lowering: Lowering) -> Function {
    narrow("impl_to_bf16", "The nearest bf16 to an f32.", BF16, lowering)
}

fn narrow(name: &'static str, doc: &'static str, format: Format, lowering: Lowering) -> Function {
    let signature = Signature::new(name, &[BITS], Type::U16, doc);
    Builder::function(signature, |_, params| {
        encode::encode(format, Policy::default_for(format), lowering, params[0])
    })
}

const fn ieee(exponent_bits: u32, mantissa_bits: u32) -> Format {
    match Format::builder(exponent_bits, mantissa_bits).build() {
        Ok(format) => format,
        Err(_) => panic!("f16 and bf16 are legal formats"),
    }
}
