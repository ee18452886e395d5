//! 32 codes of up to 8 bits to 32 values, for a format whose values are all bf16s.
//!
//! A normal value's bf16 is linear in its code, so each of its two bytes is the sum of two table
//! entries, one for each nibble of the code. The smallest magnitudes (zero and the subnormals) are
//! then corrected, by one more entry for each window of 16. A table look-up is a byte shuffle.

use core::arch::x86_64::*;
use core::array;

use minifloat_tables::binary32::{BIAS, SIGN};

use super::codes::Reader;
use super::{BLOCK, Sink, general, load, splat};
use crate::Codec;
use crate::slice::Float;

const BF16_MANTISSA_BITS: u32 = 7;
const BF16_MIN_STEP_EXPONENT: i32 = -133;

/// Corrects the first `16 * WINDOWS` magnitudes.
///
/// `WIDE_MANTISSA` says that the low nibble is all mantissa. Then it never reaches the high byte of a normal
/// value, or of any magnitude from 16 up; otherwise the high nibble never reaches the low byte.
/// Either way some look-ups are saved.
pub(super) struct Decoder<const WIDE_MANTISSA: bool, const WINDOWS: usize> {
    low_nibble: Bf16s,
    high_nibble: Bf16s,
    /// Window `i` applies to every magnitude below `16 * (i + 1)`.
    windows: [Bf16s; WINDOWS],
    magnitude_mask: __m256i,
    max_code: __m256i,
    reader: Reader,
    negative_zero_is_nan: bool,
}

/// The extremes of the codes so far, which show whether one was NaN or infinite.
struct Extremes {
    largest_magnitude: __m256i,
    /// As a signed byte; the high byte of -0 is the least there is.
    least_high_byte: __m256i,
}

impl<const WIDE_MANTISSA: bool, const WINDOWS: usize> Decoder<WIDE_MANTISSA, WINDOWS> {
    /// The decoder, if this method suits the codec and has enough windows for it.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn new(codec: &Codec) -> Option<Self> {
        let format = codec.format();
        let m = format.mantissa_bits();
        let suits = format.bits() <= 8
            && (m >= 4) == WIDE_MANTISSA
            && format.min_exponent() - m as i32 >= BF16_MIN_STEP_EXPONENT
            && (format.min_normal_code() + (codec.lift << m)) as usize <= 16 * WINDOWS;
        if !suits {
            return None;
        }
        let linear = |code: u32| {
            let sign = if code & format.sign_mask() == 0 { 0 } else { SIGN >> 16 };
            sign + ((code & format.magnitude_mask()) << (BF16_MANTISSA_BITS - m))
        };
        // The bias goes with the nibble that reaches both bytes, so that no sum has a carry.
        let bias = ((BIAS - format.bias()) << BF16_MANTISSA_BITS) as u16 as u32;
        let (low_bias, high_bias) = if WIDE_MANTISSA { (0, bias) } else { (bias, 0) };
        let mut decoder = Self {
            low_nibble: Bf16s::table(|nibble| linear(nibble) + low_bias),
            high_nibble: Bf16s::table(|nibble| linear(nibble << 4) + high_bias),
            windows: [Bf16s::table(|_| 0); WINDOWS],
            magnitude_mask: splat(format.magnitude_mask()),
            max_code: splat(format.max_code()),
            reader: Reader::new(),
            negative_zero_is_nan: !format.has_negative_zero(),
        };
        for window in (0..WINDOWS).rev() {
            let codes: [u8; 16] = array::from_fn(|index| (16 * window + index) as u8);
            let mut values = [0.0; 16];
            general::values_of(codec, &codes.map(u32::from), &mut values);
            let exact = Bf16s::table(|index| values[index as usize].to_bits() >> 16);
            let error = exact.sub(decoder.bf16s(load(&[codes; 2])));
            decoder.windows[window] = error;
            if window > 0 {
                // Its high bytes are all alike, so the high nibble's entry takes their correction.
                let nibbles =
                    |nibble| (nibble << 4 & format.magnitude_mask()) as usize == 16 * window;
                let is_here = Bf16s::table(|nibble| if nibbles(nibble) { 0xFF } else { 0 }).low;
                let correction = _mm256_and_si256(error.look_up(splat(0)).high, is_here);
                decoder.high_nibble.high = _mm256_add_epi8(decoder.high_nibble.high, correction);
            }
        }
        Some(decoder)
    }

    /// Says whether every code was certainly finite.
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn run<const N: usize>(
        &self,
        sink: Sink,
        codes: &[[u8; N]],
        values: &mut [[impl Float; BLOCK]],
    ) -> bool {
        let codes = &codes[..codes.len().min(values.len())];
        self.for_each(codes, |index, block| sink.write(block, &mut values[index]))
    }

    /// Gives `take` each block's index and values, and says whether they were certainly finite.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    pub(super) fn for_each<const N: usize>(
        &self,
        codes: &[[u8; N]],
        mut take: impl FnMut(usize, [__m256; 4]),
    ) -> bool {
        let mut seen = Extremes { largest_magnitude: splat(0), least_high_byte: splat(0) };
        for (index, codes) in codes.iter().enumerate() {
            take(index, self.step(self.reader.read(codes), &mut seen));
        }
        let excess = _mm256_subs_epu8(seen.largest_magnitude, self.max_code);
        let negative_zeros = _mm256_cmpeq_epi8(seen.least_high_byte, splat(SIGN >> 24));
        _mm256_testz_si256(excess, excess) == 1
            && !(self.negative_zero_is_nan && _mm256_movemask_epi8(negative_zeros) != 0)
    }

    /// The values, in order.
    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn step(&self, codes: __m256i, seen: &mut Extremes) -> [__m256; 4] {
        let magnitudes = _mm256_and_si256(codes, self.magnitude_mask);
        let bf16s = self.bf16s(codes);
        seen.largest_magnitude = _mm256_max_epu8(seen.largest_magnitude, magnitudes);
        seen.least_high_byte = _mm256_min_epi8(seen.least_high_byte, bf16s.high);
        bf16s.widen()
    }

    #[inline]
    #[target_feature(enable = "avx2,fma,f16c")]
    fn bf16s(&self, codes: __m256i) -> Bf16s {
        let low = _mm256_and_si256(codes, splat(0xF));
        let high = _mm256_and_si256(_mm256_srli_epi16::<4>(codes), splat(0xF));
        let magnitudes = _mm256_and_si256(codes, self.magnitude_mask);
        let (low, high) = (self.low_nibble.look_up(low), self.high_nibble.look_up(high));
        let mut sum =
            if WIDE_MANTISSA { high.add(low.low_only()) } else { low.add(high.high_only()) };
        for (index, window) in self.windows.iter().enumerate() {
            let correction =
                window.look_up(_mm256_adds_epu8(magnitudes, splat(0x70 - 16 * index as u32)));
            sum = sum.add(if index == 0 { correction } else { correction.low_only() });
        }
        sum
    }
}

/// The low and the high bytes of 32 bf16s. Sums wrap within each byte.
#[derive(Clone, Copy)]
pub(super) struct Bf16s {
    low: __m256i,
    high: __m256i,
}

impl Bf16s {
    /// The low 16 bits of 16 entries, in both halves of the registers.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn table(entry: impl Fn(u32) -> u32) -> Self {
        let (mut low, mut high) = ([0_u8; 16], [0_u8; 16]);
        for index in 0..16 {
            [low[index], high[index], _, _] = entry(index as u32).to_le_bytes();
        }
        Self { low: load(&[low; 2]), high: load(&[high; 2]) }
    }

    /// The entry at each index's low nibble, or 0 where its top bit is set.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn look_up(self, indices: __m256i) -> Self {
        let Self { low, high } = self;
        Self { low: _mm256_shuffle_epi8(low, indices), high: _mm256_shuffle_epi8(high, indices) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn add(self, Self { low, high }: Self) -> Self {
        Self { low: _mm256_add_epi8(self.low, low), high: _mm256_add_epi8(self.high, high) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn sub(self, Self { low, high }: Self) -> Self {
        Self { low: _mm256_sub_epi8(self.low, low), high: _mm256_sub_epi8(self.high, high) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn low_only(self) -> Self {
        Self { high: splat(0), ..self }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn high_only(self) -> Self {
        Self { low: splat(0), ..self }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn widen(self) -> [__m256; 4] {
        let zero = _mm256_setzero_si256();
        let first = _mm256_unpacklo_epi8(self.low, self.high);
        let second = _mm256_unpackhi_epi8(self.low, self.high);
        [
            _mm256_castsi256_ps(_mm256_unpacklo_epi16(zero, first)),
            _mm256_castsi256_ps(_mm256_unpackhi_epi16(zero, first)),
            _mm256_castsi256_ps(_mm256_unpacklo_epi16(zero, second)),
            _mm256_castsi256_ps(_mm256_unpackhi_epi16(zero, second)),
        ]
    }
}
