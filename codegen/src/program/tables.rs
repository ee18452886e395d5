//! The table encoder and decoder. The compact ones fill their tables, so nothing rounds here.

use minifloat_tables::Format;
use minifloat_tables::binary32::MANTISSA_BITS;

use super::binades::ExponentPlacement;
use super::constants::{code_mask, sign_shift};
use crate::ir::{Builder, Function, Table};

const MAX_LIFT: u32 = 2;

pub fn decoder(format: Format, compact: &Function) -> Function {
    let values: Vec<u32> = (0..=format.code_mask()).map(|code| compact.run(&[code])).collect();
    let (shift, doc) = if values.iter().all(|bits| bits & 0xFFFF == 0) {
        (16, "The top half of each code's f32 bits.")
    } else {
        (0, "Each code's f32 bits.")
    };
    let entries = values.iter().map(|bits| bits >> shift).collect();
    let table = Table { name: "values", doc, entries, columns: None, holds_rows: false };
    Builder::function(compact.signature.clone(), |builder, params| {
        builder.lookup(table, None, params[0] & code_mask(format)) << shift
    })
}

/// The exponent picks a row, and the mantissa's top bits with a sticky bit pick a column. Most
/// exponents overflow or vanish, so they share rows.
///
/// Each normal binade that lies among `f32`'s subnormals doubles the columns. Past a few there is no
/// table: normalising first would take as many instructions as the compact encoder does.
pub fn encoder(format: Format, compact: &Function) -> Option<Function> {
    let lift = Some(ExponentPlacement::of(format).lift).filter(|&lift| lift <= MAX_LIFT)?;
    let column_bits = format.mantissa_bits() + lift + 2;
    let dropped = MANTISSA_BITS - column_bits;
    let row = |exponent: u32| -> Vec<u32> {
        let inputs =
            (0..1 << column_bits).map(|column| exponent << MANTISSA_BITS | column << dropped);
        inputs.map(|bits| compact.run(&[bits])).collect()
    };
    let rows: Vec<Vec<u32>> = (0..512).map(row).collect();
    let (positive, negative) = rows.split_at(256);
    let mut pairs = positive.iter().flatten().zip(negative.iter().flatten());
    let is_mirrored = pairs.all(|(positive, negative)| positive | format.sign_mask() == *negative);
    let (row_table, code_table) = share_rows(if is_mirrored { positive } else { &rows });

    Some(Builder::function(compact.signature.clone(), |builder, params| {
        let bits = params[0];
        let exponent = bits >> MANTISSA_BITS & (row_table.entries.len() as u32 - 1);
        let row = builder.lookup(row_table, None, exponent.named("exponent")).named("row");
        let [floor, minus_ceiling] = [(bits, "truncated"), (0 - bits, "minus_ceiling")]
            .map(|(value, name)| (value >> ("column_shift", dropped + 1)).named(name));
        let column = ((floor - minus_ceiling) & ("column_mask", (1 << column_bits) - 1))
            .named("column: Floor plus ceiling is twice the floor, with a sticky bit.");
        let code = builder.lookup(code_table, Some(row), column);
        if is_mirrored && format.is_signed() {
            code.named("magnitude") | (bits >> 31 << sign_shift(format)).named("sign")
        } else {
            code
        }
    }))
}

/// A table of row numbers, and one of the distinct rows.
fn share_rows(rows: &[Vec<u32>]) -> (Table, Table) {
    let mut distinct: Vec<&[u32]> = Vec::new();
    let numbers = rows.iter().map(|row| {
        let number = distinct.iter().position(|known| known == row).unwrap_or_else(|| {
            distinct.push(row);
            distinct.len() - 1
        });
        number as u32
    });
    let row_table = Table {
        name: "rows",
        doc: "The row of codes for each f32 exponent.",
        entries: numbers.collect(),
        columns: None,
        holds_rows: true,
    };
    let code_table = Table {
        name: "codes",
        doc: "Codes by row, and by the top mantissa bits with a sticky bit.",
        entries: distinct.concat(),
        columns: Some(rows[0].len()),
        holds_rows: false,
    };
    (row_table, code_table)
}
