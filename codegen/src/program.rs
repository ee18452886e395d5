//! The conversions of one spec, as functions of the IR.

mod binades;
#[cfg(feature = "generator")]
pub mod block;
pub mod check;
mod decode;
mod encode;
pub mod fixed;
pub mod float;
mod halves;
pub mod integers;
mod logic;
mod magnitude;
mod parts;
pub mod random;
mod round;
mod scale;
mod tables;

use std::sync::Arc;

use minifloat_tables::{Format, GoldenTable, Mismatch, Policy};

use crate::ir::{self, Function, Type};
use crate::spec::{Method, Spec};
pub use parts::shared_functions;

/// How the encoder and decoder make their choices: masks suit Rust and C, which run on small cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lowering {
    /// The tables that the spec asks for, and masks for every choice.
    Masks,
    /// Arithmetic alone, with the language's own comparison, selection, min and max.
    Selects,
    /// As `Selects`, but a float addition rounds and normalises where that is exact under any flags.
    Adds,
}

/// Whether `f32` arithmetic may be the CPU's own, which a flush-to-zero mode changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Native,
    Portable,
}

/// The functions that round to a format, or read it. All the others are built on them.
#[derive(Clone, Debug)]
pub struct Program {
    format: Format,
    policy: Policy,
    lowering: Lowering,
    pub encode: Arc<Function>,
    pub decode: Arc<Function>,
    pub stochastic: Arc<Function>,
}

impl Program {
    pub fn new(spec: &Spec, lowering: Lowering) -> Self {
        let (format, policy) = (spec.format(), spec.policy());
        let mut encode = encode::function(format, policy, lowering);
        let mut decode = decode::function(format, lowering);
        if lowering == Lowering::Masks {
            if spec.encoder == Method::Table {
                encode = tables::encoder(format, &encode).unwrap_or(encode);
            }
            if spec.decoder == Method::Table {
                decode = tables::decoder(format, &decode);
            }
            (encode, decode) = (ir::to_masks(&encode), ir::to_masks(&decode));
        }
        let stochastic = encode::stochastic(format, policy).into();
        Self { format, policy, lowering, encode: encode.into(), decode: decode.into(), stochastic }
    }

    /// Those of the `rust` target's functions that `minifloat!` embeds; the rest are compositions.
    pub fn own_functions(&self) -> [Function; 4] {
        let [encode, decode, stochastic] = [&self.encode, &self.decode, &self.stochastic]
            .map(|function| Function::clone(function));
        [encode, decode, stochastic, encode::from_fixed(self.format, self.policy)]
    }

    /// Runs the encoder on every row's ends, the decoder on every code, and `functions` on a sample.
    pub fn check(&self, table: &GoldenTable, functions: &[Function]) -> Result<(), Mismatch> {
        table.check_encoder(|bits| self.encode.run(&[bits]))?;
        table.check_decoder(|code| self.decode.run(&[code]))?;
        check::elements(functions, self.format, self.policy, table).map_err(|fault| fault.mismatch)
    }
}

/// The integer that holds a code.
pub fn code_type(format: Format) -> Type {
    Type::holding(format.code_mask())
}

#[cfg(test)]
mod tests {
    use minifloat_tables::reference;
    use picofloat_testkit::{custom_specs, fixed_point_input, vendor_specs};

    use super::*;
    use crate::ir::{Expr, Node, Op};

    #[test]
    fn fixed_point_rounds_once() {
        let mut rng = fastrand::Rng::with_seed(16);
        for spec in [custom_specs(300), vendor_specs()].concat() {
            let (format, policy) = (spec.format, spec.policy);
            let from_fixed = encode::from_fixed(format, policy);
            for _ in 0..1000 {
                let (value, fraction_bits) = fixed_point_input(&mut rng);
                let exact = f64::from(value) * 0.5_f64.powi(fraction_bits.min(900) as i32);
                assert_eq!(
                    from_fixed.run(&[value.cast_unsigned(), fraction_bits]),
                    reference::encode_f64(format, policy, exact),
                    "{}: {value} with {fraction_bits} fraction bits",
                    spec.text
                );
            }
        }
    }

    /// What `ir::to_masks` relies on to keep branches out.
    #[test]
    fn masks_hold_nothing_that_a_compiler_takes_for_a_choice() {
        for custom in [custom_specs(2000), vendor_specs()].concat() {
            let (format, policy) = (custom.format, custom.policy);
            let encode = encode::function(format, policy, Lowering::Masks);
            for function in [encode, decode::function(format, Lowering::Masks)] {
                let nodes = ir::to_masks(&function).nodes;
                let is_choice = |node: &Node| match node.expr {
                    Expr::Select { .. } | Expr::Binary(Op::Less | Op::Min | Op::Max, ..) => true,
                    Expr::Binary(Op::Sar, value, count) => {
                        nodes[count].bounds.high > 30
                            || matches!(nodes[value].expr, Expr::Binary(Op::Shl | Op::Sar, ..))
                    }
                    _ => false,
                };
                assert!(!nodes.iter().any(is_choice), "{}", custom.text);
            }
        }
    }

    #[test]
    fn the_check_catches_a_planted_tie_fault() {
        let spec: Spec = "E4M3".parse().unwrap();
        let table = GoldenTable::new(spec.format(), spec.policy());
        let mut program = Program::new(&spec, Lowering::Masks);
        assert_eq!(program.check(&table, &[]), Ok(()));

        let ties_away = "E4M3 < round: nearest_away >".parse().unwrap();
        program.encode = Program::new(&ties_away, Lowering::Masks).encode;
        let first_tie = (0.5_f32 / 512.0).to_bits();
        assert_eq!(program.check(&table, &[]).map_err(|mismatch| mismatch.input), Err(first_tie));
    }
}
