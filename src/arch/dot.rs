//! Dot products of codes of up to 8 bits, decoded in registers. The formats are known at compile time.

use core::marker::PhantomData;

use minifloat_tables::binary32::power_of_two;

use super::{Cpu, Kernel, Level, Vector, as_bytes};
use crate::scalar::{ScalarCodec, step_exponent};
use crate::{Format, Specials};

/// The codes between two checks for special ones. An integer sum of this many cannot overflow.
const RUN: usize = 4096;
/// The entries of a table of bf16s.
const TABLE: usize = 128;

const F16_EXPONENT_BITS: u32 = 5;
const F16_MANTISSA_BITS: u32 = 10;
const F16_BIAS: i32 = 15;

/// One side's format.
pub trait Operand {
    const CODEC: ScalarCodec;
    const FORMAT: Format = Self::CODEC.format();
}

/// The dot product of the first codes, and how many those are. It stops before a run that holds a
/// code that its kernel cannot decode, and at once if no kernel suits the formats.
#[inline]
pub fn of_codes<A: Operand, B: Operand>(cpu: Cpu, a: &[u8], b: &[u8]) -> (f32, usize) {
    cpu.run(Dot::<A, B> { a, b, formats: PhantomData })
}

/// The slices have the same length.
pub fn of_floats(cpu: Cpu, a: &[f32], b: &[f32]) -> f32 {
    cpu.run(Floats(as_bytes(a), as_bytes(b)))
}

struct Floats<'a>(&'a [u8], &'a [u8]);

impl Kernel for Floats<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<V: Vector>(self) -> f32 {
        let [w, x, y, z] = add_vectors::<V>(
            self.0,
            self.1,
            #[inline(always)]
            |sums, [a, b]| a.mul_add(b, sums),
        );
        V::sums([w.float_add(x).float_add(y.float_add(z)); 4])[0]
    }
}

/// Gives `add` each pair of vectors, the last padded with zeros. There are several sums, since each
/// addition waits for the last one to the same sum.
#[inline(always)]
fn add_vectors<V: Vector>(a: &[u8], b: &[u8], mut add: impl FnMut(V, [V; 2]) -> V) -> [V; 4] {
    let mut sums = [V::zero(); 4];
    let (a_turns, b_turns) = (a.chunks_exact(4 * V::BYTES), b.chunks_exact(4 * V::BYTES));
    for (a, b) in a_turns.remainder().chunks(V::BYTES).zip(b_turns.remainder().chunks(V::BYTES)) {
        let is_whole = a.len() == V::BYTES;
        let pair =
            each!(2, |i| if is_whole { V::load([a, b][i]) } else { V::load_partial([a, b][i]) });
        sums[0] = add(sums[0], pair);
    }
    for (a, b) in a_turns.zip(b_turns) {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum = add(*sum, [V::load(&a[i * V::BYTES..]), V::load(&b[i * V::BYTES..])]);
        }
    }
    sums
}

struct Dot<'a, A, B> {
    a: &'a [u8],
    b: &'a [u8],
    formats: PhantomData<(A, B)>,
}

impl<A: Operand, B: Operand> Kernel for Dot<'_, A, B> {
    type Output = (f32, usize);

    const BEST_AVX512: Level = if fits_bytes(&A::CODEC) && fits_bytes(&B::CODEC) {
        Level::Avx512Vbmi
    } else if fits_words(&A::CODEC) && fits_words(&B::CODEC) || !fit_bf16s(A::FORMAT, B::FORMAT) {
        Level::Avx512
    } else {
        Level::Avx512Bf16
    };

    #[inline(always)]
    fn run<V: Vector>(self) -> (f32, usize) {
        if const { fits_bytes(&A::CODEC) && fits_bytes(&B::CODEC) } {
            self.sum::<V, InBytes>()
        } else if const { V::HAS_WORD_TABLES && fits_words(&A::CODEC) && fits_words(&B::CODEC) } {
            self.sum::<V, InWords>()
        } else if const { V::BYTE_TABLE >= TABLE && fit_bf16s(A::FORMAT, B::FORMAT) } {
            self.sum::<V, InBf16s>()
        } else if const { V::HAS_F16 && fits_f16s(A::FORMAT) && fits_f16s(B::FORMAT) } {
            self.sum::<V, InF16s>()
        } else {
            (0.0, 0)
        }
    }
}

impl<A: Operand, B: Operand> Dot<'_, A, B> {
    #[inline(always)]
    fn sum<V: Vector, M: Method>(self) -> (f32, usize) {
        let (mut total, mut done) = (V::zero(), 0);
        for (a, b) in self.a.chunks(RUN).zip(self.b.chunks(RUN)) {
            let mut specials = V::zero();
            let sums = add_vectors::<V>(
                a,
                b,
                #[inline(always)]
                |sums, codes| M::add::<V, A, B>(sums, codes, &mut specials),
            );
            if specials.is_nonzero() {
                break;
            }
            let [w, x, y, z] =
                if M::SUMS_INTEGERS { each!(4, |i| sums[i].to_floats()) } else { sums };
            total = total.float_add(w.float_add(x).float_add(y.float_add(z)));
            done += a.len();
        }
        let scale = power_of_two(M::exponent(A::FORMAT) + M::exponent(B::FORMAT));
        ((f64::from(V::sums([total; 4])[0]) * scale) as f32, done)
    }
}

/// A way to multiply a vector of codes by another. Each takes only formats in which code 0 is zero.
trait Method {
    const SUMS_INTEGERS: bool;

    /// A value is 2 to this power times what stands for it.
    fn exponent(format: Format) -> i32;

    /// Adds the products to `sums`, and sets a bit of `specials` if one may be wrong.
    fn add<V: Vector, A: Operand, B: Operand>(sums: V, codes: [V; 2], specials: &mut V) -> V;
}

/// Each value as a byte's worth of its format's smallest step.
struct InBytes;

const fn fits_bytes(codec: &ScalarCodec) -> bool {
    fits_integers(codec, i8::MAX as i32) && codec.format().max_code() < 32
}

impl Method for InBytes {
    const SUMS_INTEGERS: bool = true;

    #[inline(always)]
    fn exponent(format: Format) -> i32 {
        step_exponent(format)
    }

    #[inline(always)]
    fn add<V: Vector, A: Operand, B: Operand>(sums: V, [a, b]: [V; 2], _: &mut V) -> V {
        // The multiplication takes one side unsigned, so the other has both signs.
        if const { V::BYTE_TABLE >= 64 && B::FORMAT.is_signed() } {
            let a_signs = signs::<V, A>(a).shr::<16>(8 - B::FORMAT.bits());
            let a_signs =
                if const { A::FORMAT.sign_mask() == B::FORMAT.sign_mask() } { a } else { a_signs };
            let signed = (b ^ a_signs & V::splat::<8>(B::FORMAT.sign_mask()))
                .look_up(const { &Tables::new(&B::CODEC).byte_steps });
            return sums.add_byte_products(byte_magnitudes::<V, A>(a), signed);
        }
        let magnitudes = byte_magnitudes::<V, B>(b);
        let is_negative = (signs::<V, A>(a) ^ signs::<V, B>(b)).is_negative::<8>();
        let signed = is_negative.select::<8>(V::zero().sub::<8>(magnitudes), magnitudes);
        sums.add_byte_products(byte_magnitudes::<V, A>(a), signed)
    }
}

#[inline(always)]
fn byte_magnitudes<V: Vector, T: Operand>(codes: V) -> V {
    let table = const { &Tables::new(&T::CODEC).magnitudes };
    if const { V::BYTE_TABLE >= 64 || T::FORMAT.max_code() < 16 } {
        return codes.look_up(&table[..V::BYTE_TABLE.min(64)]);
    }
    // With more than 16 magnitudes that fit a byte, the first 16 are their own steps.
    let magnitudes = codes & V::splat::<8>(T::FORMAT.magnitude_mask());
    magnitudes
        .max::<8>(V::load_quads(&table[16..], 0).shuffle(magnitudes.sub::<8>(V::splat::<8>(16))))
}

/// Bytes whose top bits are the codes' signs.
#[inline(always)]
fn signs<V: Vector, T: Operand>(codes: V) -> V {
    if T::FORMAT.is_signed() { codes.shl::<16>(8 - T::FORMAT.bits()) } else { V::zero() }
}

/// Each value as 16 bits' worth of its format's smallest step.
struct InWords;

const fn fits_words(codec: &ScalarCodec) -> bool {
    fits_integers(codec, 1 << 10) && codec.format().bits() <= 6
}

impl Method for InWords {
    const SUMS_INTEGERS: bool = true;

    #[inline(always)]
    fn exponent(format: Format) -> i32 {
        step_exponent(format)
    }

    #[inline(always)]
    fn add<V: Vector, A: Operand, B: Operand>(sums: V, [a, b]: [V; 2], _: &mut V) -> V {
        let [even, odd] = each!(2, |i| {
            let a =
                a.shr::<16>(8 * i as u32).look_up_words(const { &Tables::new(&A::CODEC).steps });
            a.dot_words(
                b.shr::<16>(8 * i as u32).look_up_words(const { &Tables::new(&B::CODEC).steps }),
            )
        });
        sums.add::<32>(even.add::<32>(odd))
    }
}

const fn fits_integers(codec: &ScalarCodec, limit: i32) -> bool {
    let format = codec.format();
    matches!(format.specials(), Specials::Finite)
        && format.has_zero()
        && steps(codec, format.max_code()) <= limit
}

/// Each value as a bf16 from a table, NaNs and infinities included.
struct InBf16s;

/// The instruction flushes subnormals, so no value, product or sum may be one.
const fn fit_bf16s(a: Format, b: Format) -> bool {
    const LEAST: i32 = f32::MIN_EXP - 1;
    const fn fits(format: Format) -> bool {
        (format.magnitude_mask() as usize) < TABLE
            && format.has_zero()
            && step_exponent(format) >= LEAST
    }
    fits(a) && fits(b) && step_exponent(a) + step_exponent(b) >= LEAST
}

impl Method for InBf16s {
    const SUMS_INTEGERS: bool = false;

    #[inline(always)]
    fn exponent(_: Format) -> i32 {
        0
    }

    #[inline(always)]
    fn add<V: Vector, A: Operand, B: Operand>(sums: V, [a, b]: [V; 2], specials: &mut V) -> V {
        let (a, b) = (bf16s::<V, A>(a, specials), bf16s::<V, B>(b, specials));
        sums.add_bf16_products(a[0], b[0]).add_bf16_products(a[1], b[1])
    }
}

#[inline(always)]
fn bf16s<V: Vector, T: Operand>(codes: V, specials: &mut V) -> [V; 2] {
    let tables = const { &Tables::new(&T::CODEC) };
    let (low, mut high) = (codes.look_up(&tables.low_bytes), codes.look_up(&tables.high_bytes));
    // The sign of an 8-bit format is beyond the tables' reach.
    if T::FORMAT.bits() == 8 {
        high = high | codes & V::splat::<8>(0x80);
        *specials = *specials | unsigned_nans::<V, T>(codes);
    }
    low.zip::<8>(high)
}

/// With its fields moved into place, a code is an f16 but for its bias, subnormals included.
struct InF16s;

/// An f16's own top binade is not finite.
const fn fits_f16s(format: Format) -> bool {
    format.bits() <= 8
        && format.has_zero()
        && format.exponent_bits() <= F16_EXPONENT_BITS
        && format.max_exponent() + format.bias() <= 2 * F16_BIAS
}

impl Method for InF16s {
    const SUMS_INTEGERS: bool = false;

    #[inline(always)]
    fn exponent(format: Format) -> i32 {
        F16_BIAS - format.bias()
    }

    #[inline(always)]
    fn add<V: Vector, A: Operand, B: Operand>(mut sums: V, [a, b]: [V; 2], specials: &mut V) -> V {
        let (a, b) = (through_f16s::<V, A>(a, specials), through_f16s::<V, B>(b, specials));
        each!(4, |i| sums = a[i].mul_add(b[i], sums));
        sums
    }
}

/// The values at an f16's bias, out of order.
#[inline(always)]
fn through_f16s<V: Vector, T: Operand>(codes: V, specials: &mut V) -> [V; 4] {
    let format = T::FORMAT;
    if format.specials() != Specials::Ieee || format.exponent_bits() != F16_EXPONENT_BITS {
        let magnitudes = codes & V::splat::<8>(format.magnitude_mask());
        let excess = magnitudes.saturating_sub::<8>(V::splat::<8>(format.max_code()));
        *specials = *specials | excess | unsigned_nans::<V, T>(codes);
    }
    let sign = u32::from(format.is_signed());
    let fields =
        sign << 15 | format.magnitude_mask() << (F16_MANTISSA_BITS - format.mantissa_bits());
    // A code goes to the top of its word. Shifting it back down copies any sign into the gap.
    let [[a, b], [c, d]] = each!(2, |i| {
        let at_top = codes.shl::<16>(16 - 8 * i as u32 - format.bits());
        let down = F16_EXPONENT_BITS + 1 - sign - format.exponent_bits();
        (at_top.shr_signed::<16>(down) & V::splat::<16>(fields)).widen_f16()
    });
    [a, b, c, d]
}

/// The mask of the NaNs that are in the place of -0.
#[inline(always)]
fn unsigned_nans<V: Vector, T: Operand>(codes: V) -> V {
    let format = T::FORMAT;
    if format.has_negative_zero() || !format.is_signed() {
        return V::zero();
    }
    (codes & V::splat::<8>(format.code_mask())).eq::<8>(V::splat::<8>(format.sign_mask()))
}

/// What stands for each code. The bits above the format's width are ignored.
#[repr(align(64))]
struct Tables {
    low_bytes: [u8; TABLE],
    high_bytes: [u8; TABLE],
    steps: [u16; 64],
    byte_steps: [u8; 64],
    magnitudes: [u8; 64],
}

impl Tables {
    const fn new(codec: &ScalarCodec) -> Self {
        let mut tables = Self {
            low_bytes: [0; _],
            high_bytes: [0; _],
            steps: [0; _],
            byte_steps: [0; _],
            magnitudes: [0; _],
        };
        let mut code = TABLE;
        while code > 0 {
            code -= 1;
            [_, _, tables.low_bytes[code], tables.high_bytes[code]] =
                codec.decode(code as u32).to_le_bytes();
            let steps = steps(codec, code as u32);
            tables.byte_steps[code % 64] = steps as u8;
            (tables.steps[code % 64], tables.magnitudes[code % 64]) =
                (steps as u16, steps.unsigned_abs() as u8);
        }
        tables
    }
}

/// A code's value in smallest steps. It saturates.
const fn steps(codec: &ScalarCodec, code: u32) -> i32 {
    (codec.decode(code) as f64 * power_of_two(-step_exponent(codec.format()))) as i32
}
