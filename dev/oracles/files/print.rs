//! Prints one tensor's arrays in the order of a raw file.

use std::io::{self, Write};

include!("arrays.rs");

fn main() -> io::Result<()> {
    assert_eq!(TENSOR_2_COUNT, 60);
    let scale = TENSOR_2_TENSOR_SCALE.to_le_bytes();
    io::stdout().write_all(&[&scale[..], &TENSOR_2_SCALES, &TENSOR_2_DATA].concat())
}
