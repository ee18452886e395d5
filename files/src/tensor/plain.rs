//! Ordinary numbers on disk. Wide ones are rounded to odd, so that encoding them rounds once.

use std::fs::File;

use anyhow::{Result, bail};
use minifloat_tables::binary32::{INFINITY, QUIET_NAN};
use picofloat::round_to_odd;
use safetensors::Dtype;

use crate::disk::PositionedIo;

/// Where a tensor's elements start, and their type.
#[derive(Clone, Copy)]
pub struct Plain {
    pub dtype: Dtype,
    /// Which of the input's files has them.
    pub shard: usize,
    pub offset: u64,
    pub is_big_endian: bool,
}

impl Plain {
    pub fn new(dtype: Dtype, offset: u64) -> Self {
        Self { dtype, shard: 0, offset, is_big_endian: false }
    }

    pub fn is_float(self) -> bool {
        matches!(self.dtype, Dtype::F16 | Dtype::BF16 | Dtype::F32 | Dtype::F64)
    }

    pub fn read_bytes(self, files: &[File], start: usize, length: usize) -> Result<Vec<u8>> {
        let mut bytes = files[self.shard].read_vec(self.offset + start as u64, length)?;
        if self.is_big_endian {
            bytes.chunks_exact_mut(self.dtype.bitsize() / 8).for_each(<[u8]>::reverse);
        }
        Ok(bytes)
    }

    pub fn read(self, files: &[File], start: usize, values: &mut [f32]) -> Result<()> {
        let size = self.dtype.bitsize() / 8;
        let bytes = &self.read_bytes(files, start * size, values.len() * size)?;
        match self.dtype {
            Dtype::BF16 => {
                convert(bytes, values, |b| f32::from_bits(u32::from(u16::from_le_bytes(b)) << 16));
            }
            Dtype::F16 => convert(bytes, values, |b| widen_f16(u16::from_le_bytes(b))),
            Dtype::F32 => convert(bytes, values, f32::from_le_bytes),
            Dtype::F64 => convert(bytes, values, |b| round_to_odd::from_f64(f64::from_le_bytes(b))),
            Dtype::U8 => convert(bytes, values, |b| u8::from_le_bytes(b).into()),
            Dtype::I8 => convert(bytes, values, |b| i8::from_le_bytes(b).into()),
            Dtype::U16 => convert(bytes, values, |b| u16::from_le_bytes(b).into()),
            Dtype::I16 => convert(bytes, values, |b| i16::from_le_bytes(b).into()),
            Dtype::U32 => {
                convert(bytes, values, |b| round_to_odd::from_i64(u32::from_le_bytes(b).into()))
            }
            Dtype::I32 => {
                convert(bytes, values, |b| round_to_odd::from_i64(i32::from_le_bytes(b).into()))
            }
            Dtype::I64 => convert(bytes, values, |b| round_to_odd::from_i64(i64::from_le_bytes(b))),
            Dtype::U64 => convert(bytes, values, |b| round_to_odd::from_u64(u64::from_le_bytes(b))),
            other => bail!("{other} is not a type of real numbers"),
        }
        Ok(())
    }
}

fn convert<const N: usize>(bytes: &[u8], values: &mut [f32], value_of: impl Fn([u8; N]) -> f32) {
    for (value, &element) in values.iter_mut().zip(bytes.as_chunks().0) {
        *value = value_of(element);
    }
}

/// Exact, and in a form that the compiler vectorises. A NaN becomes quiet, as in hardware.
fn widen_f16(bits: u16) -> f32 {
    const SUBNORMAL_STEP: f32 = 1.0 / (1 << 24) as f32;
    let (sign, magnitude) = (u32::from(bits & 0x8000) << 16, u32::from(bits & 0x7FFF));
    let widened = match magnitude {
        ..0x0400 => (magnitude as i32 as f32 * SUBNORMAL_STEP).to_bits(),
        0x0400..0x7C00 => (magnitude << 13) + ((127 - 15) << 23),
        0x7C00 => INFINITY,
        _ => magnitude << 13 | QUIET_NAN,
    };
    f32::from_bits(sign | widened)
}
