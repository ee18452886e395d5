//! The conversions of one spec, as functions of the IR.

mod binades;
mod decode;
mod encode;
mod tables;

use minifloat_tables::{Format, GoldenTable, Mismatch};

use crate::ir::{self, Function, Type};
use crate::spec::{Method, Spec};

/// What a kind of machine does well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lowering {
    /// The tables that the spec asks for, and masks for every choice.
    Cpu,
    /// Arithmetic alone, with the device's own comparison, selection, min and max.
    Gpu,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub encode: Function,
    pub decode: Function,
}

impl Program {
    pub fn new(spec: &Spec, lowering: Lowering) -> Self {
        let format = spec.format();
        let mut encode = encode::function(format, spec.policy());
        let mut decode = decode::function(format);
        if lowering == Lowering::Cpu {
            if spec.encoder == Method::Table {
                encode = tables::encoder(format, &encode);
            }
            if spec.decoder == Method::Table {
                decode = tables::decoder(format, &decode);
            }
            (encode, decode) = (ir::to_masks(&encode), ir::to_masks(&decode));
        }
        Self { encode, decode }
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        [&self.encode, &self.decode].into_iter()
    }

    /// Runs every row boundary and every code.
    pub fn check(&self, table: &GoldenTable) -> Result<(), Mismatch> {
        table.check_encoder(|bits| self.encode.run(&[bits]))?;
        table.check_decoder(|code| self.decode.run(&[code]))
    }
}

/// The integer that holds a code.
pub fn code_type(format: Format) -> Type {
    Type::holding(format.code_mask())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_check_catches_a_planted_tie_fault() {
        let spec: Spec = "E4M3".parse().unwrap();
        let table = GoldenTable::new(spec.format(), spec.policy());
        let mut program = Program::new(&spec, Lowering::Cpu);
        assert_eq!(program.check(&table), Ok(()));

        let ties_away = "E4M3 < round: nearest_away >".parse().unwrap();
        program.encode = Program::new(&ties_away, Lowering::Cpu).encode;
        let first_tie = (0.5_f32 / 512.0).to_bits();
        assert_eq!(program.check(&table).map_err(|mismatch| mismatch.input), Err(first_tie));
    }
}
