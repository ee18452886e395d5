//! The functions of a generated file: a format's own, and compositions with the shared ones.

use std::sync::Arc;

use super::{
    Arithmetic, Lowering, Program, code_type, encode, fixed, float, halves, integers, logic,
    random, scale,
};
use crate::ir::{Builder, Function, Signature, Type};
use crate::part::Part;

/// The functions that are the same for every format.
pub fn shared_functions() -> Vec<Function> {
    vec![
        fixed::from_f32(),
        halves::f16_to_f32(Lowering::Selects),
        halves::f32_to_f16(Lowering::Selects),
        halves::f32_to_bf16(Lowering::Selects),
        random::function(),
        float::multiply(Arithmetic::Native),
        float::divide(Arithmetic::Native),
        float::product(),
        float::quotient(),
        scale::power_of_two(),
        scale::ratio(Arithmetic::Native),
        scale::reciprocal(Arithmetic::Native),
    ]
}

const BITS: (&str, Type) = ("bits", Type::U32);
const VALUE: (&str, Type) = ("value", Type::F32);
const SCALE_BITS: (&str, Type) = ("scale_bits", Type::U32);
const SCALE: (&str, Type) = ("scale", Type::F32);
const RANDOM: (&str, Type) = ("random", Type::U32);
const FRACTION_BITS: (&str, Type) = ("fraction_bits", Type::U32);

impl Program {
    pub fn functions(&self, parts: &[Part]) -> Vec<Function> {
        let (code, Self { encode, decode, .. }) = (code_type(self.format), self);
        let mut functions = vec![
            chain(Signature::new("from_f32", &[VALUE], code, "The code of a value."), &[encode]),
            chain(
                Signature::new("to_f32", &[("code", code)], Type::F32, "The value of a code."),
                &[decode],
            ),
        ];
        functions.extend(parts.iter().flat_map(|part| match part {
            Part::Fixed => self.fixed(code),
            Part::Halves => self.halves(code),
            Part::Stochastic => self.stochastic(code),
            Part::Scaled => self.scaled(code),
            Part::Logic => logic::functions(self),
            Part::Dot => integers::function(self.format).into_iter().collect(),
            Part::Packed | Part::Kernels => Vec::new(),
        }));
        if parts.contains(&Part::Scaled) && parts.contains(&Part::Stochastic) {
            functions.extend(self.scaled_stochastic(code));
        }
        functions
    }

    fn fixed(&self, code: Type) -> Vec<Function> {
        let doc = "A code's value times 2^fraction_bits, to the nearest integer, saturating. NaN gives 0.";
        let to = Signature::new("to_fixed", &[("code", code), FRACTION_BITS], Type::I32, doc);
        vec![
            encode::from_fixed(self.format, self.policy),
            chain(to, &[&self.decode, &fixed::from_f32().into()]),
        ]
    }

    fn halves(&self, code: Type) -> Vec<Function> {
        let from = |name, doc| Signature::new(name, &[("bits", Type::U16)], code, doc);
        let to = |name, doc| Signature::new(name, &[("code", code)], Type::U16, doc);
        vec![
            chain(
                from("encode_f16", "The code of the f16 with these bits."),
                &[&halves::f16_to_f32(self.lowering).into(), &self.encode],
            ),
            chain(
                to("decode_f16", "The bits of the nearest f16 to a code's value."),
                &[&self.decode, &halves::f32_to_f16(self.lowering).into()],
            ),
            Builder::function(
                from("encode_bf16", "The code of the bf16 with these bits."),
                |builder, params| builder.call(&self.encode, &[params[0] << 16]),
            ),
            chain(
                to("decode_bf16", "The bits of the nearest bf16 to a code's value."),
                &[&self.decode, &halves::f32_to_bf16(self.lowering).into()],
            ),
        ]
    }

    fn stochastic(&self, code: Type) -> Vec<Function> {
        let doc = "The code of a value, rounded by 32 random bits.";
        let signature = Signature::new("from_f32_stochastic", &[VALUE, RANDOM], code, doc);
        vec![chain(signature, &[&self.stochastic]), random::function()]
    }

    /// Each comes on bits and on floats.
    fn scaled(&self, code: Type) -> Vec<Function> {
        let (divide, multiply) = (
            float::divide(Arithmetic::Portable).into(),
            float::multiply(Arithmetic::Portable).into(),
        );
        let doc = "The code of the f32 quotient value / scale.";
        let encode = [
            Signature::new("encode_scaled", &[BITS, SCALE_BITS], code, doc),
            Signature::new("from_f32_scaled", &[VALUE, SCALE], code, doc),
        ];
        let doc = "The f32 product of a code's value and the scale.";
        let decode = [
            Signature::new("decode_scaled", &[("code", code), SCALE_BITS], Type::U32, doc),
            Signature::new("to_f32_scaled", &[("code", code), SCALE], Type::F32, doc),
        ];
        [
            encode.map(|signature| chain(signature, &[&divide, &self.encode])),
            decode.map(|signature| chain(signature, &[&self.decode, &multiply])),
        ]
        .concat()
    }

    fn scaled_stochastic(&self, code: Type) -> [Function; 2] {
        let divide = float::divide(Arithmetic::Portable).into();
        let doc = "The code of the f32 quotient value / scale, rounded by 32 random bits.";
        [
            Signature::new("encode_scaled_stochastic", &[BITS, SCALE_BITS, RANDOM], code, doc),
            Signature::new("from_f32_scaled_stochastic", &[VALUE, SCALE, RANDOM], code, doc),
        ]
        .map(|signature| chain(signature, &[&divide, &self.stochastic]))
    }
}

/// Passes the first parameter through `steps`. Each takes what else it needs from the rest, in order.
fn chain(signature: Signature, steps: &[&Arc<Function>]) -> Function {
    Builder::function(signature, |builder, params| {
        let mut rest = params[1..].iter().copied();
        steps.iter().fold(params[0], |value, step| {
            let others = rest.by_ref().take(step.signature.params.len() - 1);
            builder.call(step, &[value].into_iter().chain(others).collect::<Vec<_>>())
        })
    })
}
