//! Holds a stored tensor against the table of layouts.

use anyhow::{Context, Result, bail};
use picofloat::block::{BlockFormat, Element, Scale, Span};
use picofloat::{Format, Policy};

use super::parts::Parts;
use super::{ByName, Evidence, Stored, names, refused, spans};
use crate::dtypes;
use crate::layout::declared::{self, Declared};
use crate::layout::{Arrangement, Producer, Row, table};
use crate::scheme::{Scheme, as_matrix};
use crate::tensor::check_shape;
use crate::tensor::packed::Order;

/// The one reading of these elements that the evidence allows, or nothing if no row has their names.
pub fn find<'a>(elements: &'a Stored, evidence: &Evidence<'a>) -> Result<Option<Parts<'a>>> {
    if !elements.may_be_codes() {
        return Ok(None);
    }
    let Evidence { tensors, declaration, markers } = evidence;
    let marked;
    let (producer, formats) = match (markers.format(names::layer(&elements.name)), declaration) {
        (Some(format), _) => {
            let unknown = || format!("it is in {}", refused(&format!("ComfyUI's {format:?}")));
            marked = [declared::comfyui(format).with_context(unknown)?];
            (Some(&table::COMFYUI), &marked[..])
        }
        (None, Some(declaration)) => (Some(declaration.producer), &declaration.formats[..]),
        (None, None) => (None, &[Declared { element: None, span: None }][..]),
    };
    let is_offered = |(own, row): &(&Producer, &Row)| match producer {
        Some(producer) => producer.name == own.name,
        // ComfyUI's FP4 has Model Optimizer's names, so a layer that lacks its marker could be either.
        None => row.is_evident && (markers.is_empty() || row.packs.is_none()),
    };
    let rows = table::PRODUCERS.iter().flat_map(|&own| own.rows.iter().map(move |row| (own, row)));
    let named = rows
        .filter(is_offered)
        .filter_map(|(producer, row)| Candidate::new(producer, row, elements, tensors));

    let (mut readings, mut misfit) = (Vec::<Parts>::new(), None);
    for candidate in named {
        for format in formats.iter().filter(|format| candidate.has_elements_of(format)) {
            match candidate.read(format.span) {
                Some(parts) if readings.iter().any(|other| is_same(other, &parts)) => {}
                Some(parts) => readings.push(parts),
                None => misfit = Some((candidate.scales, candidate.shape.clone())),
            }
        }
    }
    match (readings.len(), misfit) {
        (0, Some((Stored { name, shape: scales, .. }, shape))) => {
            let remedy = match producer {
                Some(producer) => format!("in the blocks that its {} config names", producer.name),
                None => {
                    "in one clear way; the model's config.json would give the block size".into()
                }
            };
            bail!(
                "the scales {name:?}, of shape {scales:?}, do not fit a tensor of {shape:?} {remedy}"
            )
        }
        (0 | 1, _) => Ok(readings.pop()),
        _ => bail!("its names and shapes fit several formats, which give different values"),
    }
}

/// Whether two readings give the same values.
fn is_same(a: &Parts, b: &Parts) -> bool {
    let key = |parts: &Parts| {
        let Scheme::Blocks(format) = parts.scheme else { return None };
        let block = spans::block_shape(format.span(), &parts.shape);
        Some((format.element(), format.scale(), block, parts.order))
    };
    key(a) == key(b) && a.scale_names().eq(b.scale_names())
}

/// A row whose names and dtypes are all there.
struct Candidate<'a> {
    producer: &'static Producer,
    row: &'static Row,
    name: String,
    shape: Vec<usize>,
    element: Format,
    elements: &'a Stored,
    scales: &'a Stored,
    tensor_scale: Option<&'a Stored>,
}

impl<'a> Candidate<'a> {
    fn new(
        producer: &'static Producer,
        row: &'static Row,
        elements: &'a Stored,
        tensors: &ByName<'a>,
    ) -> Option<Self> {
        let dtype =
            Some(elements.plain.dtype).filter(|dtype| row.elements.dtypes.contains(dtype))?;
        let name = row.elements.name.weight(&elements.name)?;
        let scales = tensors.get(&row.scales.name.of(&name)?)?;
        let tensor_scale = row.tensor_scale.and_then(|scale| tensors.get(&scale.name.of(&name)?));
        let is_whole = row.scales.dtypes.contains(&scales.plain.dtype)
            && row.tensor_scale.is_none_or(|scale| scale.is_optional || tensor_scale.is_some())
            && (name == elements.name || tensors.get(&name).is_none());
        is_whole.then_some(())?;

        let element = row.packs.or_else(|| Some(dtypes::codec(dtype)?.format()))?;
        let codes_in = |count: usize| {
            let (bits, each) = (count * dtype.bitsize(), element.bits() as usize);
            bits.is_multiple_of(each).then_some(bits / each)
        };
        let shape = match (row.arrangement, &elements.shape[..]) {
            (Arrangement::BlockAxis, [outer @ .., blocks, last]) if codes_in(*last) == row.run => {
                [outer, &[codes_in(blocks * last)?]].concat()
            }
            (Arrangement::BlockAxis, _) => return None,
            (_, [outer @ .., last]) => [outer, &[codes_in(*last)?]].concat(),
            (_, []) => codes_in(1).filter(|&count| count == 1).map(|_| Vec::new())?,
        };
        check_shape(&shape).ok()?;
        Some(Self { producer, row, name, shape, element, elements, scales, tensor_scale })
    }

    fn has_elements_of(&self, format: &Declared) -> bool {
        let are_fp8 = |declared: Format| declared.bits() == 8 && self.element.bits() == 8;
        format.element.is_none_or(|declared| declared == self.element || are_fp8(declared))
    }

    /// The reading in which the scales cover the elements in this span, or in one that they show.
    fn read(&self, declared: Option<Span>) -> Option<Parts<'a>> {
        let Self { row, shape, scales, .. } = self;
        let named = match (row.run.map(Span::Run), declared) {
            (Some(fixed), Some(declared)) if fixed != declared => return None,
            (fixed, declared) => fixed.or(declared),
        };
        let (span, order) = match (named, row.arrangement) {
            (None, _) => (spans::shown_by(shape, &scales.shape)?, Order::Rows),
            (Some(span), Arrangement::Swizzled) => {
                (span, Order::Swizzled { across: spans::swizzled_fit(span, shape, &scales.shape)? })
            }
            (Some(span), _) => (spans::fit(span, shape, &scales.shape)?, Order::Rows),
        };
        // With a short last block, the same bytes could be codes of another width.
        if let (Some(_), None, Span::Run(run)) = (row.packs, self.tensor_scale, span) {
            as_matrix(shape).1.is_multiple_of(run).then_some(())?;
        }
        let scale = match row.tensor_scale {
            Some(_) => BlockFormat::NVFP4.scale(),
            None if scales.plain.is_float() => Scale::F32,
            None => BlockFormat::MXFP4.scale(),
        };
        let element = Element::Float(self.element, Policy::default_for(self.element));
        Some(Parts {
            layout: self.producer.name,
            name: self.name.clone(),
            shape: shape.clone(),
            scheme: Scheme::Blocks(BlockFormat::new(element, scale, span).ok()?),
            order,
            elements: self.elements,
            scales: Some(scales),
            tensor_scale: self.tensor_scale.zip(row.tensor_scale.map(|scale| scale.meaning)),
        })
    }
}
