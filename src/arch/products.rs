//! Products of a vector and several rows of blocks, straight from their codes.

use super::codes::overrun;
use super::decode::{Decoder, Form, Table};
use super::vector::{LANE_INDICES, MAX_BYTES, MAX_LANES, NibbleValues, read, write};
use super::{Cpu, Decoding, Factors, Job, Kernel, Level, Vector, as_bytes_mut, slices};

/// The rows that share each load of the vector.
pub const ROWS_AT_ONCE: usize = 4;
/// The 4-bit codes in the widest vector. A transposed vector is padded to a multiple of this.
pub const NIBBLE_STEP: usize = 8 * MAX_LANES;

/// The same columns of some rows.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// From the first row's first column on, to the end of the matrix.
    pub elements: &'a [u8],
    /// The bytes from one row to the next.
    pub stride: usize,
    pub columns: usize,
    /// They go on for [`NIBBLE_STEP`] after the last row's.
    pub factors: Factors<'a>,
    pub factors_per_row: usize,
}

/// Multiplies rows of one format.
pub struct Multiplier<'a> {
    cpu: Cpu,
    decoding: &'a Decoding,
    width: u32,
    nibbles: Option<NibbleValues>,
    table: Option<Table>,
}

impl<'a> Multiplier<'a> {
    /// For codes of `width` bits, in a matrix of this shape, whose factors may be shared.
    pub fn new(
        cpu: Cpu,
        decoding: &'a Decoding,
        width: u32,
        (rows, columns): (usize, usize),
        is_shared: bool,
    ) -> Self {
        // A lane holds eight codes, which must share a factor and all be in the row.
        let suits = width == 4 && columns.is_multiple_of(8) && is_shared;
        let nibbles = suits.then(|| nibble_values(cpu, decoding)).flatten();
        Self { cpu, decoding, width, nibbles, table: decoding.table(cpu, width, rows * columns) }
    }

    /// Whether the vector is transposed, for which [`prepare`](Self::prepare) needs a buffer.
    pub fn transposes(&self) -> bool {
        self.nibbles.is_some()
    }

    /// The vector as [`add_products`](Self::add_products) takes it.
    pub fn prepare<'b>(&self, vector: &'b [f32], buffer: &'b mut [f32]) -> &'b [f32] {
        if !self.transposes() {
            return vector;
        }
        self.cpu.run(Transpose { vector, transposed: buffer });
        buffer
    }

    /// Adds each row's dot product with `vector` to its sum. The order is the same for every row.
    pub fn add_products(&self, rows: Rows, vector: &[f32], sums: &mut [f32]) {
        let Self { cpu, width, decoding: Decoding { nibbles, shifted }, .. } = *self;
        macro_rules! run {
            ($decoder:expr, $known:expr) => {
                cpu.run(Products { decoder: $decoder, known: || $known, width, rows, vector, sums })
            };
        }
        if let Some(table) = &self.nibbles {
            return cpu.run(NibbleProducts { table, rows, vector, sums });
        }
        // As in the slice driver, the common cases get loops of their own.
        let (is_shared, form) = (
            rows.factors.width_log2.is_some(),
            nibbles.as_ref().map_or(shifted.form, |by| by.form),
        );
        if let Some(table) = self
            .table
            .as_ref()
            .filter(|by| is_shared && by.form == Form::HalfTable && matches!(width, 6 | 8))
        {
            return if width == 8 {
                run!(table, Some((8, Form::HalfTable)))
            } else {
                run!(table, Some((6, Form::HalfTable)))
            };
        }
        match (nibbles, (width, form)) {
            (Some(nibbles), (8, Form::NarrowMantissa)) if is_shared => {
                run!(nibbles, Some((8, Form::NarrowMantissa)))
            }
            (Some(nibbles), (6, Form::NarrowMantissa)) if is_shared => {
                run!(nibbles, Some((6, Form::NarrowMantissa)))
            }
            (Some(nibbles), _) => run!(nibbles, None),
            (_, (8, Form::Integers)) if is_shared => run!(shifted, Some((8, Form::Integers))),
            _ => run!(shifted, None),
        }
    }
}

/// The values of a 4-bit format, if they are all bf16s.
fn nibble_values(cpu: Cpu, decoding: &Decoding) -> Option<NibbleValues> {
    let (codes, mut values) = (LANE_INDICES.map(|code| code as u8), [0.0_f32; MAX_BYTES]);
    slices::decode(cpu, decoding, &Job::PLAIN, &codes, as_bytes_mut(&mut values));
    let floats: [f32; 16] = read(&values);
    let bytes = |index: usize| floats.map(|value| value.to_le_bytes()[index]);
    let are_bf16s = floats.iter().all(|value| value.to_bits() as u16 == 0);
    are_bf16s.then(|| NibbleValues { floats, low_bytes: bytes(2), high_bytes: bytes(3) })
}

/// Puts each value where [`Vector::look_up_nibbles`] puts its weight, and pads with zeros.
struct Transpose<'a> {
    vector: &'a [f32],
    transposed: &'a mut [f32],
}

impl Kernel for Transpose<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let step = 8 * V::LANES;
        for (values, place) in self.vector.chunks(step).zip(self.transposed.chunks_mut(step)) {
            if values.len() < step {
                place.fill(0.0);
                place[..values.len()].copy_from_slice(values);
            }
            let mut vectors: [V; 8] = read(if values.len() < step { place } else { values });
            for _ in 0..3 {
                let [[a, e], [b, f], [c, g], [d, h]] =
                    each!(4, |i| vectors[2 * i].unzip(vectors[2 * i + 1]));
                vectors = [a, b, c, d, e, f, g, h];
            }
            write(vectors, place);
        }
    }
}

impl<'a> Rows<'a> {
    /// The elements and the factors from this row's on.
    #[inline(always)]
    fn row(&self, index: usize) -> (&'a [u8], Factors<'a>) {
        let values = &self.factors.values[index * self.factors_per_row..];
        (&self.elements[index * self.stride..], Factors { values, ..self.factors })
    }

    /// The rows that are multiplied together are too short to set off the CPU's own prefetching.
    #[inline(always)]
    fn prefetch_next<V: Vector>(&self, codes: &[u8]) {
        V::prefetch(codes.as_ptr().wrapping_add(ROWS_AT_ONCE * self.stride));
    }
}

/// The mask of the first `count` lanes.
#[inline(always)]
fn first_lanes<V: Vector>(count: usize) -> V {
    V::splat::<32>(count.min(V::LANES) as u32).gt::<32>(V::load(&LANE_INDICES))
}

/// A kernel's work on a few rows.
trait FewRows {
    /// The lanes whose sum is each product, for `count` rows from `first` on.
    fn totals<V: Vector>(&self, first: usize, count: usize) -> [V; ROWS_AT_ONCE];

    #[inline(always)]
    fn add_to<V: Vector>(&self, sums: &mut [f32]) {
        for (group, sums) in sums.chunks_mut(ROWS_AT_ONCE).enumerate() {
            let first = group * ROWS_AT_ONCE;
            match sums.first_chunk_mut() {
                Some(sums) => {
                    let totals = V::sums(self.totals::<V>(first, ROWS_AT_ONCE));
                    *sums = each!(4, |row| sums[row] + totals[row]);
                }
                None => {
                    let totals = V::sums(self.totals::<V>(first, sums.len()));
                    for (row, sum) in sums.iter_mut().enumerate() {
                        *sum += totals[row];
                    }
                }
            }
        }
    }
}

/// Products of 4-bit codes with a transposed vector. Each lane sums eight, and is then scaled.
struct NibbleProducts<'a> {
    table: &'a NibbleValues,
    rows: Rows<'a>,
    vector: &'a [f32],
    sums: &'a mut [f32],
}

impl Kernel for NibbleProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let (sums, table) = (core::mem::take(&mut self.sums), *self.table);
        NibbleProducts { table: &table, ..self }.add_to::<V>(sums);
    }
}

impl FewRows for NibbleProducts<'_> {
    #[inline(always)]
    fn totals<V: Vector>(&self, first: usize, count: usize) -> [V; ROWS_AT_ONCE] {
        let (Self { table, rows, vector, .. }, step) = (self, 8 * V::LANES);
        let shift = rows.factors.width_log2.unwrap_or_default();
        let block_of_lane = V::load(&LANE_INDICES).shl::<32>(3).shr::<32>(shift.min(31));
        // Equal lengths let one check serve every row.
        let (bytes, blocks) = (rows.columns / 2, rows.factors_per_row + V::LANES);
        let codes = each!(4, |row| &rows.row(first + row.min(count - 1)).0[..bytes]);
        let factors = each!(4, |row| &rows.row(first + row.min(count - 1)).1.values[..blocks]);
        let (mut totals, whole) = ([V::zero(); 4], bytes / V::BYTES);
        for index in 0..whole {
            let (x, block) = (&vector[index * step..], (index * step) >> shift);
            each!(4, |row| if row < count {
                let codes = &codes[row][index * V::BYTES..];
                rows.prefetch_next::<V>(codes);
                let x = V::load_for_row(x);
                let factors = V::load(&factors[row][block..]).permute(block_of_lane);
                totals[row] = sum_of_eight(V::load(codes), table, x).mul_add(factors, totals[row]);
            });
        }
        if whole * V::BYTES < bytes {
            let (x, in_row) =
                (read(&vector[whole * step..]), first_lanes::<V>(bytes % V::BYTES / 4));
            for row in 0..ROWS_AT_ONCE {
                let sums = sum_of_eight(V::load_partial(&codes[row][whole * V::BYTES..]), table, x);
                let factors =
                    V::load(&factors[row][(whole * step) >> shift..]).permute(block_of_lane);
                totals[row] = sums.mul_add(factors & in_row, totals[row]);
            }
        }
        totals
    }
}

#[inline(always)]
fn sum_of_eight<V: Vector>(codes: V, table: &NibbleValues, x: [V; 8]) -> V {
    let weights = codes.look_up_nibbles(table);
    let mut sums = weights[0].float_mul(x[0]);
    for k in 1..8 {
        sums = weights[k].mul_add(x[k], sums);
    }
    sums
}

/// Products of any codes with a vector as it is.
struct Products<'a, D, K> {
    decoder: &'a D,
    /// Gives the width and the decoder's form, if they are constants. Factors are then shared.
    known: K,
    width: u32,
    rows: Rows<'a>,
    vector: &'a [f32],
    sums: &'a mut [f32],
}

impl<D: Decoder, K: Fn() -> Option<(u32, Form)>> Kernel for Products<'_, D, K> {
    type Output = ();

    const BEST_AVX512: Level = D::BEST_AVX512;

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let (sums, mut decoder) = (core::mem::take(&mut self.sums), *self.decoder);
        let (known, mut width) = ((self.known)(), self.width);
        if let Some((known_width, form)) = known {
            (width, decoder) = (known_width, decoder.with_form(form));
        }
        self.rows.factors = self.rows.factors.known_shared(known.is_some());
        Products { decoder: &decoder, width, ..self }.add_to::<V>(sums);
    }
}

impl<D: Decoder, K> FewRows for Products<'_, D, K> {
    #[inline(always)]
    fn totals<V: Vector>(&self, first: usize, count: usize) -> [V; ROWS_AT_ONCE] {
        let Self { decoder, width, rows, vector, .. } = *self;
        let (step_bytes, whole) = (V::BYTES / 8 * width as usize, rows.columns / V::BYTES);
        let reach = step_bytes + overrun(width);
        let starts = each!(4, |row| rows.row(first + row.min(count - 1)));
        let mut totals = [V::zero(); 4];
        for index in 0..whole {
            let x = read(&vector[index * V::BYTES..]);
            each!(4, |row| if row < count {
                let (codes, padded) = (&starts[row].0[index * step_bytes..], &mut None);
                rows.prefetch_next::<V>(codes);
                let codes = if overrun(width) == 0 || codes.len() >= reach {
                    codes
                } else {
                    padded.insert(pad(codes))
                };
                let factors = starts[row].1.of_step(index * V::BYTES);
                totals[row] =
                    add_step(totals[row], decoder.values(&codes[..reach], width), x, factors);
            });
        }
        let rest = &vector[whole * V::BYTES..rows.columns];
        if !rest.is_empty() {
            let x = read(&pad(super::as_bytes(rest)));
            let in_row: [V; 4] = each!(4, |i| first_lanes(rest.len().saturating_sub(i * V::LANES)));
            for (row, total) in totals.iter_mut().enumerate() {
                let (codes, factors) = starts[row];
                let weights = decoder.values::<V>(&pad(&codes[whole * step_bytes..]), width);
                let factors = factors.of_step::<V>(whole * V::BYTES);
                let (weights, factors) =
                    (each!(4, |i| weights[i] & in_row[i]), each!(4, |i| factors[i] & in_row[i]));
                *total = add_step(*total, weights, x, factors);
            }
        }
        totals
    }
}

#[inline(always)]
fn add_step<V: Vector>(mut total: V, weights: [V; 4], x: [V; 4], factors: [V; 4]) -> V {
    each!(4, |i| total = weights[i].float_mul(x[i]).mul_add(factors[i], total));
    total
}

/// A step's worth of bytes, or as many as there are and then zeros.
#[cold]
fn pad(bytes: &[u8]) -> [u8; 4 * MAX_BYTES] {
    let (mut padded, len) = ([0; _], bytes.len().min(4 * MAX_BYTES));
    padded[..len].copy_from_slice(&bytes[..len]);
    padded
}
