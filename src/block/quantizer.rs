//! From values to blocks.

#[cfg(feature = "std")]
use std::{vec, vec::Vec};

use minifloat_tables::block::rule::SEARCH_HEADROOM;
#[cfg(feature = "rayon")]
use rayon::prelude::*;

use super::coder::Coder;
use super::driver::Writer;
#[cfg(feature = "rayon")]
use super::threads::Partition;
use super::{BlockError, BlockFormat, Blocks, Buffer, Layout, ScaleRule, portable, search};
use crate::arch::CounterRng;
use crate::float_mode::in_default_mode;
#[cfg(feature = "rayon")]
use crate::slice::threads::{PIECE, worth_splitting};
use crate::slice::{Float, max_finite_magnitude};

/// The tensor scale that [`Quantizer`] would choose for `values`, or 1 if the format has none.
///
/// NaNs and infinities do not count. For a tensor that comes in pieces, take the largest of the
/// pieces' scales and pass it to [`Quantizer::with_tensor_scale`].
#[must_use]
pub fn tensor_scale<F: Float>(format: BlockFormat, values: &[F]) -> f32 {
    if !format.has_tensor_scale() {
        return 1.0;
    }
    #[cfg(feature = "rayon")]
    if worth_splitting(values.len()) {
        // A larger magnitude never has a smaller tensor scale.
        let scales = values.par_chunks(PIECE).map(|piece| tensor_scale(format, piece));
        return scales.reduce(|| 0.0, f32::max);
    }
    let amax = max_finite_magnitude(values).to_single().to_bits();
    let headroom = if format.rule() == Some(ScaleRule::Search) { SEARCH_HEADROOM } else { 0 };
    in_default_mode(|| Coder::new(format, 1.0).choose_tensor_scale(amax, headroom))
}

/// Turns matrices of one layout into blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Quantizer {
    layout: Layout,
    tensor_scale: Option<f32>,
    rng: Option<CounterRng>,
}

impl Quantizer {
    /// Rounds elements by their policy, and takes any tensor scale from the values.
    pub const fn new(layout: Layout) -> Self {
        Self { layout, tensor_scale: None, rng: None }
    }

    /// Rounds elements stochastically, each by [`random_bits`](crate::random_bits) of `seed` and
    /// its row-major index. That starts at `first_index`: 0, unless this is a later piece of a
    /// tensor. Scales are as without it.
    pub const fn with_stochastic(self, seed: u64, first_index: u64) -> Self {
        Self { rng: Some(CounterRng { seed, index: first_index }), ..self }
    }

    /// Uses a tensor scale from calibration or from [`tensor_scale`]. Values beyond its range
    /// saturate.
    pub const fn with_tensor_scale(self, tensor_scale: f32) -> Self {
        Self { tensor_scale: Some(tensor_scale), ..self }
    }

    /// Fills `scales` and `elements` from row-major `values`, and returns a view of them.
    ///
    /// # Errors
    ///
    /// If a buffer's length is not the layout's, or a tensor scale was given that the format cannot
    /// use.
    pub fn quantize<'a, F: Float>(
        &self,
        values: &[F],
        scales: &'a mut [u8],
        elements: &'a mut [u8],
    ) -> Result<Blocks<&'a [u8]>, BlockError> {
        let layout = self.layout;
        Buffer::Values.check(values, layout.values())?;
        layout.check(scales, elements)?;
        let tensor_scale = self.tensor_scale_for(values)?;
        self.write(values, tensor_scale, scales, elements)?;
        Ok(Blocks { layout, scales, elements, tensor_scale })
    }

    fn write(
        &self,
        values: &[impl Float],
        tensor_scale: f32,
        scales: &mut [u8],
        elements: &mut [u8],
    ) -> Result<(), BlockError> {
        #[cfg(feature = "rayon")]
        if let Some(partition @ Partition { piece, .. }) = Partition::new(self.layout) {
            let scales = scales.par_chunks_mut(piece.scale_bytes());
            let bytes = scales.zip(elements.par_chunks_mut(piece.element_bytes()));
            let pieces = values.par_chunks(piece.values()).zip(bytes).enumerate();
            return pieces.try_for_each(|(index, (values, (scales, elements)))| {
                let rng = self.rng.map(|rng| rng.skip(index * piece.values()));
                let quantizer = Self { layout: partition.layout(index)?, rng, ..*self };
                quantizer.write(values, tensor_scale, scales, elements)
            });
        }
        in_default_mode(|| {
            let (coder, mut rng) = (Coder::new(self.layout.format(), tensor_scale), self.rng);
            let (layout, rule) = (self.layout.with_long_rows(), self.layout.format().rule());
            let (columns, (height, width)) = (layout.shape().1, layout.block_shape());
            let writer = Writer::new(&coder, rule, layout);
            let mut element_rows = elements.chunks_mut(layout.row_element_bytes().max(1));
            let bands = values.chunks(height.wrapping_mul(columns).max(1));
            for (band, scales) in bands.zip(scales.chunks_mut(layout.row_scale_bytes().max(1))) {
                let is_one_row = band.len() <= columns;
                let driver = writer.as_ref().filter(|_| is_one_row);
                let done = driver.map_or(0, |writer| writer.choose_scales(band, scales));
                let shape = (columns.min(band.len()), width);
                portable::choose_scales(&coder, rule, shape, band, done, scales);
                if rule == Some(ScaleRule::Search) {
                    search::refine(&coder, driver.map(|writer| &writer.runs), shape, band, scales);
                }
                for (row, elements) in band.chunks(columns.max(1)).zip(&mut element_rows) {
                    match &writer {
                        Some(writer) => writer.encode(row, rng, scales, elements),
                        None => portable::encode(&coder, rule, width, row, rng, scales, elements),
                    }
                    rng = rng.map(|rng| rng.skip(row.len()));
                }
            }
        });
        Ok(())
    }

    /// [`quantize`](Self::quantize) into new buffers.
    ///
    /// # Errors
    ///
    /// If the number of values is not the layout's, or a tensor scale was given that the format
    /// cannot use.
    #[cfg(feature = "std")]
    pub fn quantize_to_vec<F: Float>(&self, values: &[F]) -> Result<Blocks<Vec<u8>>, BlockError> {
        let layout = self.layout;
        // Before anything is allocated for a shape that the values do not have.
        Buffer::Values.check(values, layout.values())?;
        let (mut scales, mut elements) =
            (vec![0; layout.scale_bytes()], vec![0; layout.element_bytes()]);
        let tensor_scale = self.quantize(values, &mut scales, &mut elements)?.tensor_scale;
        Ok(Blocks { layout, scales, elements, tensor_scale })
    }

    fn tensor_scale_for<F: Float>(&self, values: &[F]) -> Result<f32, BlockError> {
        let format = self.layout.format();
        match self.tensor_scale {
            None => Ok(tensor_scale(format, values)),
            Some(_) if !format.has_tensor_scale() => Err(BlockError::UnexpectedTensorScale),
            Some(given) if given.is_finite() && given >= tensor_scale::<F>(format, &[]) => {
                Ok(given)
            }
            Some(_) => Err(BlockError::TensorScaleRange),
        }
    }
}
