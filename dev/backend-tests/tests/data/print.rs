// Prints each table's entry for every byte, then the arrays, as 32-bit words.
include!("generated.inc");

fn main() {
    for code in 0..=u8::MAX {
        let entries = [
            silu_lookup(code).into(),
            square_lookup(code).into(),
            i32::from(doubled_lookup(code)).cast_unsigned(),
            i32::from(small_lookup(code)).cast_unsigned(),
            zeros_lookup(code),
            value_lookup(code).to_bits(),
        ];
        entries.iter().for_each(|entry| println!("{entry}"));
    }
    println!("{PLAIN_COUNT} {DENSE_COUNT}");
    PLAIN_DATA.iter().for_each(|code| println!("{code}"));
    DENSE_DATA.iter().for_each(|byte| println!("{byte}"));
}
