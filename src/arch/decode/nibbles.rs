//! Decoding a format of up to 8 bits whose values are all bf16s, by tables of 16 bytes.
//!
//! A normal value's bf16 is linear in its code, so each of its two bytes is the sum of two table
//! entries, one for each nibble of the code. The other magnitudes are then corrected, by one more
//! entry for each window of 16. With a narrow mantissa one window takes them all, since they are
//! neighbours if magnitudes wrap: infinity and the NaNs, then zero and the subnormals. A step with a
//! special code that is in no window goes to the decoder of any format.

use core::hint::black_box;

use minifloat_tables::binary32::{BIAS, SIGN};

use super::{Decoder, Form, Shifted};
use crate::arch::Vector;
use crate::arch::codes::{read_bytes, widen_to_top};
use crate::arch::vector::rarely;
use crate::scalar::{ScalarCodec, step_exponent};

const BF16_MANTISSA_BITS: u32 = 7;
const BF16_MIN_STEP_EXPONENT: i32 = -133;
const MAX_WINDOWS: usize = 4;

/// The low and the high bytes of 16 bf16s. Sums wrap within each byte.
type Table = [[u8; 16]; 2];

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Nibbles {
    pub form: Form,
    low_nibble: Table,
    high_nibble: Table,
    /// Only the first corrects the high byte.
    windows: [Table; MAX_WINDOWS],
    window_count: usize,
    /// Added to the magnitudes, so that the first window starts with those that are not finite.
    rotation: u32,
    magnitude_mask: u32,
    sign_mask: u32,
    max_code: u32,
    has_unsigned_nan: bool,
    any_format: Shifted,
}

impl Nibbles {
    #[inline]
    pub const fn new(codec: &ScalarCodec) -> Option<Self> {
        let format = codec.format();
        let m = format.mantissa_bits();
        let has_unsigned_nan = format.is_signed() && !format.has_negative_zero();
        let form = match (format.bits(), m) {
            (..=4, _) => Form::OneNibble,
            (..=8, ..4) if has_unsigned_nan => Form::UnsignedNan,
            (..=8, ..4) => Form::NarrowMantissa,
            (..=8, 4) if !has_unsigned_nan && codec.lift == 0 => Form::WideMantissa,
            (..=8, _) => Form::AnyWideMantissa,
            _ => return None,
        };
        let is_wide = form.is_wide();
        let rotation = if is_wide { 0 } else { format.magnitude_mask() - format.max_code() };
        let irregular = rotation + format.min_normal_code() + (codec.lift << m);
        let window_count = irregular.div_ceil(16) as usize;
        if step_exponent(format) < BF16_MIN_STEP_EXPONENT
            || window_count > if is_wide { MAX_WINDOWS } else { 1 }
        {
            return None;
        }
        let mut nibbles = Self {
            form,
            low_nibble: [[0; 16]; 2],
            high_nibble: [[0; 16]; 2],
            windows: [[[0; 16]; 2]; MAX_WINDOWS],
            window_count,
            rotation,
            magnitude_mask: format.magnitude_mask(),
            sign_mask: format.sign_mask(),
            max_code: format.max_code(),
            has_unsigned_nan,
            any_format: Shifted::new(codec),
        };
        nibbles.fill_tables(codec);
        Some(nibbles)
    }

    #[inline]
    const fn fill_tables(&mut self, codec: &ScalarCodec) {
        // The bias goes with the nibble that reaches both bytes, so that no sum has a carry.
        let bias = ((BIAS - codec.format().bias()) << BF16_MANTISSA_BITS) as u32;
        let mut at = 0;
        while at < 16 {
            let (low, high) = (linear(codec, at as u32), linear(codec, 16 * at as u32));
            let (low, high) = match self.form {
                Form::OneNibble => (codec.decode(at as u32).to_bits() >> 16, 0),
                Form::WideMantissa | Form::AnyWideMantissa => (low, high.wrapping_add(bias)),
                _ => (low.wrapping_add(bias), high),
            };
            [self.low_nibble[0][at], self.low_nibble[1][at], ..] = low.to_le_bytes();
            [self.high_nibble[0][at], self.high_nibble[1][at], ..] = high.to_le_bytes();
            at += 1;
        }
        at = if matches!(self.form, Form::OneNibble) { 0 } else { 16 * self.window_count };
        while at > 0 {
            at -= 1;
            let code = (at as u32).wrapping_sub(self.rotation) & self.magnitude_mask;
            let [_, _, low, high] = codec.decode(code).to_le_bytes();
            let (first, second) = (code as usize % 16, code as usize / 16);
            let window = &mut self.windows[at / 16];
            window[0][at % 16] = low
                .wrapping_sub(self.low_nibble[0][first])
                .wrapping_sub(self.high_nibble[0][second]);
            window[1][at % 16] = high
                .wrapping_sub(self.low_nibble[1][first])
                .wrapping_sub(self.high_nibble[1][second]);
            // A later window's high bytes are all alike, so the high nibble's entries correct them.
            let (error, mut nibble) = (window[1][0], if at > 0 && at % 16 == 0 { 16 } else { 0 });
            while nibble > 0 {
                nibble -= 1;
                if (16 * nibble) & self.magnitude_mask as usize == at {
                    self.high_nibble[1][nibble] = self.high_nibble[1][nibble].wrapping_add(error);
                }
            }
        }
    }

    /// The sign bit, if a table needs only the 128 codes below it: 0 for a format of up to 7 bits.
    pub fn sign_beyond_half_table(&self) -> Option<u32> {
        (self.magnitude_mask < 0x80 && !self.has_unsigned_nan).then_some(self.sign_mask & 0x80)
    }

    /// The low and the high bytes of the codes' bf16s, and bits that are set where one may be wrong.
    #[inline(always)]
    fn bf16s<V: Vector>(&self, codes: V) -> ([V; 2], V) {
        let mut low = codes.look_up(&self.low_nibble[0]);
        if self.form == Form::OneNibble {
            return ([low, codes.look_up(&self.low_nibble[1])], V::zero());
        }
        let (high_nibbles, mask) = (codes.shr::<16>(4), V::splat::<8>(self.magnitude_mask));
        let (mut high, mut in_doubt) = (high_nibbles.look_up(&self.high_nibble[1]), V::zero());
        let magnitudes;
        if self.form.is_wide() {
            magnitudes = codes & mask;
            low = low.add::<8>(high_nibbles.look_up(&self.high_nibble[0]));
            let count = if self.form == Form::WideMantissa { 1 } else { self.window_count };
            for window in (1..MAX_WINDOWS).take_while(|&window| window < count) {
                let indices = magnitudes.sub::<8>(V::splat::<8>(16 * window as u32));
                low = low.add::<8>(indices.look_up_window(&self.windows[window][0]));
            }
            in_doubt = magnitudes.saturating_sub::<8>(V::splat::<8>(self.max_code));
        } else {
            magnitudes = codes.add::<8>(V::splat::<8>(self.rotation)) & mask;
            high = high.add::<8>(codes.look_up(&self.low_nibble[1]));
        }
        let bytes =
            each!(2, |i| [low, high][i].add::<8>(magnitudes.look_up_window(&self.windows[0][i])));
        if self.form == Form::UnsignedNan
            || self.form == Form::AnyWideMantissa && self.has_unsigned_nan
        {
            // It has been decoded as -0.
            in_doubt = in_doubt | bytes[1].eq::<8>(V::splat::<8>(SIGN >> 24));
        }
        (bytes, in_doubt)
    }
}

/// The bf16 that a code would be with no bias and no subnormals.
#[inline]
const fn linear(codec: &ScalarCodec, code: u32) -> u32 {
    let format = codec.format();
    let sign = if code & format.sign_mask() == 0 { 0 } else { SIGN >> 16 };
    sign + ((code & format.magnitude_mask()) << (BF16_MANTISSA_BITS - format.mantissa_bits()))
}

impl Decoder for Nibbles {
    const GIVES_BF16S: bool = true;

    #[inline(always)]
    fn form(&self) -> Form {
        self.form
    }

    #[inline(always)]
    fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    #[inline(always)]
    fn values<V: Vector>(&self, stream: &[u8], width: u32) -> [V; 4] {
        let ([low, high], in_doubt) = self.bf16s(read_bytes::<V>(stream, width));
        if (self.form == Form::UnsignedNan || self.form.is_wide()) && in_doubt.is_nonzero() {
            rarely();
            return self.any_format.with_form(Form::Floats).values(black_box(stream), width);
        }
        widen_to_top(low, high)
    }
}
