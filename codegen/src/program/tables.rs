//! The table encoder and decoder. The compact ones fill their tables, so nothing rounds here.

use minifloat_tables::Format;
use minifloat_tables::binary32::{MANTISSA_BITS, SIGN};

use super::binades::{Placement, raise};
use crate::ir::{Builder, Function, Table};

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
        builder.lookup(table, None, params[0] & format.code_mask()) << shift
    })
}

/// The exponent picks a row, and the mantissa's top bits with a sticky bit pick a column. Most
/// exponents overflow or vanish, so they share rows.
pub fn encoder(format: Format, compact: &Function) -> Function {
    let lift = Placement::of(format).lift;
    let column_bits = format.mantissa_bits() + 2;
    let dropped = MANTISSA_BITS - column_bits;
    let fields = 256 + lift;
    let rows_of = |sign: u32| -> Vec<Vec<u32>> {
        let code = |lifted| compact.run(&[sign | unlift(lifted, lift)]);
        let row =
            |field: u32| (0..1 << column_bits).map(move |c| field << MANTISSA_BITS | c << dropped);
        (0..fields).map(|field| row(field).map(code).collect()).collect()
    };
    let (mut rows, negative) = (rows_of(0), rows_of(SIGN));
    let mut pairs = rows.iter().flatten().zip(negative.iter().flatten());
    let is_mirrored = pairs.all(|(positive, negative)| positive | format.sign_mask() == *negative);
    if !is_mirrored {
        rows.extend(negative);
    }
    let (row_table, code_table) = share_rows(&rows);

    Builder::function(compact.signature.clone(), |builder, params| {
        let bits = params[0];
        let lifted =
            if lift == 0 { bits } else { raise(bits & !SIGN, MANTISSA_BITS, lift).named("lifted") };
        let field = lifted >> MANTISSA_BITS;
        let index = match (is_mirrored, lift) {
            (true, 0) => field & 0xFF,
            (true, _) | (false, 0) => field,
            (false, _) => field + bits.is_above(!SIGN).select(fields, 0),
        };
        let row = builder.lookup(row_table, None, index.named("exponent")).named("row");
        let [floor, minus_ceiling] = [lifted, 0 - lifted].map(|value| value >> (dropped + 1));
        let column = ((floor - minus_ceiling) & ((1 << column_bits) - 1))
            .named("column: Floor plus ceiling is twice the floor, with a sticky bit.");
        let code = builder.lookup(code_table, Some(row), column);
        if is_mirrored && format.is_signed() {
            code | bits >> 31 << (format.bits() - 1)
        } else {
            code
        }
    })
}

/// The `f32` magnitude that [`raise`] turns into `lifted`.
fn unlift(lifted: u32, lift: u32) -> u32 {
    let taken = (lifted >> MANTISSA_BITS).saturating_sub(1).min(lift);
    (lifted - (taken << MANTISSA_BITS)) >> (lift - taken)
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
