//! The steps that an instruction set provides.
//!
//! Everything between a `run` function and a step must be `#[inline(always)]`, closures too.
//! Otherwise it is compiled without the instruction set, and each step stays a call. A step of one
//! or two instructions is small enough for `#[inline]`, which compiles in half the time.

use core::mem::MaybeUninit;
use core::ops::{BitAnd, BitOr, BitXor};
use core::slice;

use super::Level;

/// An array with a result for each index.
///
/// `array::from_fn` might stay a call. Writing the results out would multiply the time that this
/// crate takes to compile, so this is a loop, which the compiler unrolls once it is small.
macro_rules! each {
    ($len:literal, |$index:ident| $result:expr) => {{
        let (mut results, mut $index) = ([core::mem::MaybeUninit::uninit(); $len], 0);
        while $index < $len {
            results[$index] = core::mem::MaybeUninit::new($result);
            $index += 1;
        }
        #[allow(unused_unsafe, reason = "it may be within another")]
        // SAFETY: the loop has written them all.
        let results = unsafe { $crate::arch::vector::assume_init(results) };
        results
    }};
}

/// # Safety
///
/// Every element is initialised.
#[inline(always)]
pub unsafe fn assume_init<T: Copy, const N: usize>(array: [MaybeUninit<T>; N]) -> [T; N] {
    // SAFETY: the caller's promise, and the two arrays have one layout.
    unsafe { *(&raw const array).cast() }
}

/// The bytes in the widest vector.
pub const MAX_BYTES: usize = 64;
/// Its 32-bit lanes.
pub const MAX_LANES: usize = MAX_BYTES / 4;
pub const CACHE_LINE: usize = 64;

/// 0, 1, 2 and so on, for each value of a step.
pub const LANE_INDICES: [u32; MAX_BYTES] = {
    let (mut indices, mut index) = ([0; MAX_BYTES], 0);
    while index < MAX_BYTES {
        indices[index] = index as u32;
        index += 1;
    }
    indices
};

/// Work that is generic over the instruction set.
pub trait Kernel {
    type Output;

    /// The last of AVX-512's levels that it gains from, and so is compiled for.
    const BEST_AVX512: Level = Level::Avx512;

    fn run<V: Vector>(self) -> Self::Output;
}

/// A register, whose lanes are as wide as each step's `BITS` says. A float is a 32-bit lane.
///
/// A *mask* has all or none of a lane's bits set. A *quad* is 128 bits: some steps work on each
/// quad alone, since x86 does. Each implementor is private to its file, which names it only where
/// the CPU has its instructions, so the steps are safe.
pub trait Vector:
    PlainData + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// This is also how many values a kernel converts at a time, as four vectors of floats.
    const BYTES: usize = size_of::<Self>();
    /// The floats in a vector.
    const LANES: usize = Self::BYTES / 4;
    /// The longest table that [`look_up`](Self::look_up) takes.
    const BYTE_TABLE: usize = 16;
    /// Whether there is a [`look_up_words`](Self::look_up_words).
    const HAS_WORD_TABLES: bool = false;
    /// Whether [`widen_f16`](Self::widen_f16) is an instruction.
    const HAS_F16: bool = true;
    /// Whether a quiet NaN times a number is that same NaN.
    const KEEPS_NANS: bool = true;

    // Memory

    fn splat<const BITS: u32>(value: u32) -> Self;

    #[inline]
    fn zero() -> Self {
        Self::splat::<32>(0)
    }

    #[inline]
    fn load(memory: &[impl PlainData]) -> Self {
        read(memory)
    }

    #[inline]
    fn store(self, memory: &mut [impl PlainData]) {
        write(self, memory);
    }

    /// As many bytes as there are, and then zeros.
    #[inline(always)]
    fn load_partial(bytes: &[u8]) -> Self {
        let (mut vector, len) = ([Self::zero()], bytes.len().min(Self::BYTES));
        as_bytes_mut(&mut vector)[..len].copy_from_slice(&bytes[..len]);
        vector[0]
    }

    /// Eight vectors that several rows need. The compiler may keep them in registers.
    #[inline(always)]
    fn load_for_row(floats: &[f32]) -> [Self; 8] {
        read(floats)
    }

    /// Each quad comes from `stride` bytes after the one before. The default is for one quad.
    #[inline(always)]
    fn load_quads(bytes: &[u8], _stride: usize) -> Self {
        read(bytes)
    }

    /// Each quad goes `stride` bytes after the one before, and is written after it. Likewise.
    #[inline(always)]
    fn store_quads(self, bytes: &mut [u8], _stride: usize) {
        write(self, bytes);
    }

    #[inline(always)]
    fn repeat(quad: &[u8; 16]) -> Self {
        Self::load_quads(quad, 0)
    }

    /// Hints that this address will be read. It need not be valid.
    #[inline(always)]
    fn prefetch(_address: *const u8) {}

    // Integers. They wrap, and are unsigned unless it says otherwise.

    fn add<const BITS: u32>(self, other: Self) -> Self;
    fn sub<const BITS: u32>(self, other: Self) -> Self;
    fn min<const BITS: u32>(self, other: Self) -> Self;
    fn max<const BITS: u32>(self, other: Self) -> Self;
    /// For 8 and 16 bits.
    fn saturating_add<const BITS: u32>(self, other: Self) -> Self;
    /// For 8 and 16 bits.
    fn saturating_sub<const BITS: u32>(self, other: Self) -> Self;
    /// For 16 and 32 bits.
    fn mul<const BITS: u32>(self, other: Self) -> Self;
    /// For 16 and 32 bits, as are the next two.
    fn shl<const BITS: u32>(self, count: u32) -> Self;
    fn shr<const BITS: u32>(self, count: u32) -> Self;
    fn shr_signed<const BITS: u32>(self, count: u32) -> Self;
    /// Shifts each 32-bit lane by its own count. From 32 on, that gives 0.
    fn shl_each(self, counts: Self) -> Self;
    fn shr_each(self, counts: Self) -> Self;
    /// Multiplies signed 16-bit lanes, and adds each two products.
    fn dot_words(self, other: Self) -> Self;
    /// Multiplies bytes of up to 127 by signed ones, and adds each four products to a lane.
    fn add_byte_products(self, magnitudes: Self, signed: Self) -> Self;

    /// For each 32-bit lane, its signed low half plus its high half shifted right, narrowed.
    /// The bits shifted out must be zero.
    #[inline(always)]
    fn join_halves([a, b]: [Self; 2], shift: u32) -> Self {
        let weights = Self::splat::<32>(1 << 16 | 1 << shift);
        let shifted = a.dot_words(weights).narrow_unsigned::<32>(b.dot_words(weights));
        shifted.shr::<16>(shift)
    }

    // Masks

    fn eq<const BITS: u32>(self, other: Self) -> Self;
    /// Signed.
    fn gt<const BITS: u32>(self, other: Self) -> Self;
    fn select<const BITS: u32>(self, if_set: Self, if_clear: Self) -> Self;
    /// Whether any 32-bit lane of a mask is set.
    fn any(self) -> bool;
    /// Whether any bit is set.
    fn is_nonzero(self) -> bool;

    #[inline(always)]
    fn without(self, bits: Self) -> Self {
        self & (bits ^ Self::splat::<32>(u32::MAX))
    }

    #[inline(always)]
    fn is_negative<const BITS: u32>(self) -> Self {
        Self::zero().gt::<BITS>(self)
    }

    // Moving lanes

    /// Halves signed lanes of 16 or 32 bits, saturating. Each quad has `self`'s, then `other`'s.
    fn narrow_signed<const BITS: u32>(self, other: Self) -> Self;
    /// The same, to the unsigned range.
    fn narrow_unsigned<const BITS: u32>(self, other: Self) -> Self;
    /// Interleaves lanes of 8 or 16 bits: those of each quad's low half, and those of its high half.
    fn zip<const BITS: u32>(self, other: Self) -> [Self; 2];
    /// The even and the odd 32-bit lanes of both vectors, in order.
    fn unzip(self, other: Self) -> [Self; 2];
    /// The 32-bit lane at each index.
    fn permute(self, indices: Self) -> Self;
    /// The byte of the same quad at each index below 16, and 0 for one from 128 on.
    fn shuffle(self, indices: Self) -> Self;

    /// Puts lanes of 8 or 16 bits, narrowed from 32, in the order of their sources.
    #[inline(always)]
    fn in_order<const BITS: u32>(self) -> Self {
        let indices = const { &order(Self::LANES, BITS, false) };
        if Self::LANES == 4 { self } else { self.permute(Self::load(indices)) }
    }

    /// The inverse of [`in_order`](Self::in_order), so that [`zip`](Self::zip) widens in order.
    #[inline(always)]
    fn spread<const BITS: u32>(self) -> Self {
        let indices = const { &order(Self::LANES, BITS, true) };
        if Self::LANES == 4 { self } else { self.permute(Self::load(indices)) }
    }

    /// Writes bytes below 16, as narrowing has left them, in order and two to a byte.
    #[inline(always)]
    fn store_nibbles(self, bytes: &mut [u8]) {
        let codes = self.in_order::<8>();
        let pairs = (codes | codes.shr::<16>(4)) & Self::splat::<16>(0xFF);
        let packed = [pairs.narrow_unsigned::<16>(pairs).in_order::<16>()];
        bytes[..Self::BYTES / 2].copy_from_slice(&as_bytes(&packed)[..Self::BYTES / 2]);
    }

    // Tables

    /// The entry at each index below 16, and otherwise 0.
    #[inline(always)]
    fn look_up_window(self, table: &[u8; 16]) -> Self {
        Self::repeat(table).shuffle(self.saturating_add::<8>(Self::splat::<8>(128 - 16)))
    }

    /// The entry at each byte, modulo the table's length: 16, 64, 128 or 256, up to `BYTE_TABLE`.
    #[inline(always)]
    fn look_up(self, table: &[u8]) -> Self {
        look_up_by_quads(self, table)
    }

    /// The entry at each 16-bit lane, modulo 64.
    #[inline(always)]
    fn look_up_words(self, _table: &[u16; 64]) -> Self {
        unreachable!("only with `HAS_WORD_TABLES`")
    }

    /// Lane `j` of vector `k` is the value of nibble `k` of lane `j`.
    #[inline(always)]
    fn look_up_nibbles(self, table: &NibbleValues) -> [Self; 8] {
        let order = Self::repeat(&[0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15]);
        let bytes = self.shuffle(order);
        let [[a, b], [c, d]] = each!(2, |nibble| {
            let codes = bytes.shr::<16>(4 * nibble as u32);
            codes.look_up(&table.low_bytes).zip::<8>(codes.look_up(&table.high_bytes))
        });
        let ([a0, a1], [b0, b1]) = (a.split_bf16s(), b.split_bf16s());
        let ([c0, c1], [d0, d1]) = (c.split_bf16s(), d.split_bf16s());
        [a0, c0, a1, c1, b0, d0, b1, d1]
    }

    // Floats

    fn float_add(self, other: Self) -> Self;
    fn float_mul(self, other: Self) -> Self;
    fn float_div(self, other: Self) -> Self;
    /// `self * by + addend`, fused if the CPU can.
    fn mul_add(self, by: Self, addend: Self) -> Self;
    /// The mask of the lanes in which either is NaN.
    fn either_is_nan(self, other: Self) -> Self;
    /// From signed integers.
    fn to_floats(self) -> Self;
    /// Exact, and in order.
    fn widen_f16(self) -> [Self; 2];
    /// To nearest, and in order.
    fn narrow_to_f16(floats: [Self; 2]) -> Self;
    /// Exact, and in order.
    fn widen_to_f64(self) -> [Self; 2];
    /// Rounded to odd, and in order.
    fn narrow_f64(doubles: [Self; 2]) -> Self;

    #[inline(always)]
    fn is_nan(self) -> Self {
        self.either_is_nan(self)
    }

    /// The even bf16s and the odd ones, as floats.
    #[inline(always)]
    fn split_bf16s(self) -> [Self; 2] {
        [self.shl::<32>(16), self & Self::splat::<32>(0xFFFF_0000)]
    }

    /// Adds each two products of bf16s to a float. It may flush subnormals.
    #[inline(always)]
    fn add_bf16_products(self, a: Self, b: Self) -> Self {
        add_split_products(self, a, b)
    }

    /// The sum of the floats of each vector, in the same order for each.
    #[inline(always)]
    fn sums([a, b, c, d]: [Self; 4]) -> [f32; 4] {
        let mut sums = add_neighbours(add_neighbours(a, b), add_neighbours(c, d));
        for _ in 0..(Self::LANES / 4).ilog2() {
            sums = add_neighbours(sums, sums);
        }
        read(&[sums])
    }
}

/// The values of a 4-bit format, which are all bf16s, whole and as the two bytes that matter.
#[derive(Clone, Copy)]
pub struct NibbleValues {
    pub floats: [f32; 16],
    pub low_bytes: [u8; 16],
    pub high_bytes: [u8; 16],
}

/// [`Vector::look_up`] for 16 entries.
#[inline(always)]
pub fn look_up_by_quads<V: Vector>(indices: V, table: &[u8]) -> V {
    assert!(table.len() == 16);
    V::load_quads(table, 0).shuffle(indices & V::splat::<8>(0xF))
}

/// The indices for [`Vector::shuffle`] that pick whole 32-bit lanes.
#[inline(always)]
pub fn bytes_of_lanes<V: Vector>(indices: V) -> V {
    indices.mul::<32>(V::splat::<8>(4)).add::<32>(V::splat::<32>(0x0302_0100))
}

/// Tells the compiler to keep the branch that calls this out of the way.
#[cold]
#[inline]
pub fn rarely() {}

#[inline(always)]
pub fn add_split_products<V: Vector>(sums: V, a: V, b: V) -> V {
    let ([a_even, a_odd], [b_even, b_odd]) = (a.split_bf16s(), b.split_bf16s());
    a_odd.mul_add(b_odd, a_even.mul_add(b_even, sums))
}

#[inline(always)]
fn add_neighbours<V: Vector>(a: V, b: V) -> V {
    let [even, odd] = a.unzip(b);
    even.float_add(odd)
}

/// The indices that undo narrowing to `bits` within each quad, or that undo that.
const fn order(lanes: usize, bits: u32, is_inverse: bool) -> [u32; MAX_LANES] {
    // Narrowing leaves a piece of each source in each quad.
    let (quads, piece) = (lanes / 4, bits as usize / 8);
    let (mut indices, mut to) = ([0; MAX_LANES], 0);
    while to < lanes {
        let (source, quad) = (to / piece / quads, to / piece % quads);
        let from = 4 * quad + source * piece + to % piece;
        if is_inverse {
            indices[from] = to as u32;
        } else {
            indices[to] = from as u32;
        }
        to += 1;
    }
    indices
}

/// Integers, floats, vectors, and arrays of those.
///
/// # Safety
///
/// The type has no padding, and any bits are a valid value.
pub unsafe trait PlainData: Copy {}

macro_rules! plain_data {
    ($($type:ty),*) => {$(
        // SAFETY: it is a number or a vector of numbers.
        unsafe impl $crate::arch::PlainData for $type {}
    )*};
}
plain_data!(u8, u16, u32, f32, f64);
#[cfg(feature = "half")]
plain_data!(half::f16, half::bf16);
// SAFETY: an array has no padding of its own.
unsafe impl<T: PlainData, const N: usize> PlainData for [T; N] {}

#[inline(always)]
pub fn as_bytes<T: PlainData>(memory: &[T]) -> &[u8] {
    // SAFETY: all the bytes of plain data are initialised.
    unsafe { slice::from_raw_parts(memory.as_ptr().cast(), size_of_val(memory)) }
}

#[inline(always)]
pub fn as_bytes_mut<T: PlainData>(memory: &mut [T]) -> &mut [u8] {
    // SAFETY: all the bytes of plain data are initialised, and any bytes are valid.
    unsafe { slice::from_raw_parts_mut(memory.as_mut_ptr().cast(), size_of_val(memory)) }
}

#[inline]
pub fn read<T: PlainData>(memory: &[impl PlainData]) -> T {
    assert!(size_of::<T>() <= size_of_val(memory));
    // SAFETY: both types are plain data, and the memory is large enough.
    unsafe { memory.as_ptr().cast::<T>().read_unaligned() }
}

#[inline]
pub fn write<T: PlainData>(value: T, memory: &mut [impl PlainData]) {
    assert!(size_of::<T>() <= size_of_val(memory));
    // SAFETY: both types are plain data, and the memory is large enough.
    unsafe { memory.as_mut_ptr().cast::<T>().write_unaligned(value) }
}

/// Implements steps of two vectors: `step = intrinsic;`, or `step: BITS => intrinsic, ...;`.
/// `then` passes a result on to a second intrinsic.
macro_rules! binary_steps {
    ($($step:ident = $intrinsic:ident;)*) => {$(
        #[inline]
        fn $step(self, other: Self) -> Self {
            binary_steps!(@call self, other, $intrinsic)
        }
    )*};
    ($($step:ident: $($bits:literal => $intrinsic:ident $(then $next:ident)?),*;)*) => {$(
        #[inline(always)]
        fn $step<const BITS: u32>(self, other: Self) -> Self {
            match BITS {
                $($bits => binary_steps!(@call self, other, $intrinsic $($next)?),)*
                _ => unreachable!("no kernel has lanes of this width"),
            }
        }
    )*};
    (@call $a:ident, $b:ident, $intrinsic:ident $($next:ident)?) => {{
        #[allow(
            clippy::missing_transmute_annotations,
            clippy::useless_transmute,
            reason = "the intrinsic gives the types"
        )]
        // SAFETY: the CPU has the instruction, as `Vector` says, and all vectors are plain data.
        unsafe {
            let result = $intrinsic(core::mem::transmute($a.0), core::mem::transmute($b.0));
            $(let result = $next(result);)?
            Self(core::mem::transmute(result))
        }
    }};
}

/// Implements `&`, `|` and `^`.
macro_rules! bit_operators {
    ([$($generics:tt)*] $vector:ty: $and:ident, $or:ident, $xor:ident) => {
        impl<$($generics)*> core::ops::BitAnd for $vector {
            type Output = Self;
            binary_steps! { bitand = $and; }
        }

        impl<$($generics)*> core::ops::BitOr for $vector {
            type Output = Self;
            binary_steps! { bitor = $or; }
        }

        impl<$($generics)*> core::ops::BitXor for $vector {
            type Output = Self;
            binary_steps! { bitxor = $xor; }
        }
    };
}
