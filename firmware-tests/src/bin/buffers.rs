//! Slices, lookup tables, constant arrays and frames.

#![no_std]
#![no_main]

use core::hint::black_box;

use defmt::{assert_eq, unwrap};
use firmware_tests::golden::{check, check_encoder};
use firmware_tests::{cases, entry, pass};
use picofloat::packed::{BitReader, BitWriter};
use picofloat::{E2M1, E4M3, Lut, UF10, UF11, lut, slice};

#[entry]
fn main() -> ! {
    slices();
    tables();
    frames();
    pass()
}

fn e4m3_values() -> impl Iterator<Item = ([u32; 1], u32)> {
    cases!(E4M3, "values").map(|[code, bits]| ([code], bits))
}

fn slices() {
    check_encoder("slice::encode", cases!(E4M3, "rows"), &|value| {
        let mut codes = [E4M3::ZERO; 3];
        unwrap!(slice::encode(&[value; 3], &mut codes));
        codes[2].to_bits().into()
    });
    check("slice::decode", e4m3_values(), &|[code]| {
        let mut values = [0.0_f32; 3];
        unwrap!(slice::decode(&[E4M3::from_bits(code as u8); 3], &mut values));
        values[2].to_bits()
    });

    // In eighths: 1, a tie between -1 and -1.5, and far past the largest value, 6.
    let (mut codes, mut eighths) = ([E2M1::ZERO; 3], [0; 3]);
    unwrap!(slice::encode_fixed(&black_box([8_i16, -10, 2047]), 3, &mut codes));
    unwrap!(slice::decode_fixed(&codes, 3, &mut eighths));
    assert_eq!(eighths, [8, -8, 48]);
}

fn tables() {
    static HALVES: Lut<E2M1, i8> = lut!(|x: E2M1| (x.to_f32() * 2.0) as i8);
    static WEIGHTS: [E2M1; 4] = E2M1::from_f32_array([0.4, -2.5, 3.4, 100.0]);

    let at_run_time = Lut::from_fn(|x: E2M1| (black_box(x).to_f32() * 2.0) as i8);
    for table in [black_box(&HALVES), &at_run_time] {
        let mut halves = [0; 4];
        unwrap!(table.apply(black_box(&WEIGHTS), &mut halves));
        assert_eq!(halves, [1, -4, 6, 12]);
    }
    check("decode_table", e4m3_values(), &|[code]| {
        E4M3::decode_table().get(E4M3::from_bits(code as u8)).to_bits()
    });
}

/// R11G11B10, from an odd bit offset: 1.0 has the exponent field 15, and no mantissa.
fn frames() {
    let mut buffer = [0; 5];
    let mut writer = BitWriter::new(black_box(&mut buffer));
    unwrap!(writer.write_signed(-1, 3));
    unwrap!(writer.write(UF11::from_fixed(black_box(1), 0)));
    unwrap!(writer.write(UF11::from_fixed(black_box(2), 0)));
    unwrap!(writer.write(UF10::from_fixed(black_box(1), 1)));
    defmt::assert!(writer.write(E4M3::MAX).is_err());
    let pixel: u64 = (15 << 6) | (16 << 6 << 11) | (14 << 5 << 22);
    let frame = writer.into_bytes();
    assert_eq!(frame, &(pixel << 3 | 0b111).to_le_bytes()[..5]);

    let mut reader = BitReader::new(black_box(frame));
    unwrap!(reader.skip(14));
    assert_eq!(unwrap!(reader.read::<UF11>()).to_fixed(0), 2);
}
