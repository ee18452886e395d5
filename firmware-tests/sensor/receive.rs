//! Reads frames, one a line as `[1, 2, 3]`, and prints each reading in lux.

use std::error::Error;

use picofloat::packed::BitReader;

include!("format.rs");

fn main() -> Result<(), Box<dyn Error>> {
    for line in std::io::stdin().lines() {
        let line = line?;
        let bytes = line.trim_matches(['[', ']']).split(", ").map(str::parse);
        let frame = bytes.collect::<Result<Vec<u8>, _>>()?;
        let mut reader = BitReader::new(&frame);
        while let Ok(light) = reader.read::<Light>() {
            println!("{}", light.to_f64());
        }
    }
    Ok(())
}
