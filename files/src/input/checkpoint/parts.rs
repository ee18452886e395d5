//! The stored tensors that make up an encoded one.

use std::fs::File;

use anyhow::{Context, Result, ensure};

use super::{ByName, Stored};
use crate::layout::{Layout, Meaning};
use crate::manifest::Manifest;
use crate::scheme::{Grid, Scheme, matrix_count};
use crate::spec::AnySpec;
use crate::tensor::packed::{Order, Packed};
use crate::tensor::{Storage, Tensor, check_shape};

pub struct Parts<'a> {
    pub layout: &'static str,
    pub name: String,
    pub shape: Vec<usize>,
    pub scheme: Scheme,
    pub order: Order,
    pub elements: &'a Stored,
    pub scales: Option<&'a Stored>,
    pub tensor_scale: Option<(&'a Stored, Meaning)>,
}

impl<'a> Parts<'a> {
    pub fn unscaled(elements: &'a Stored, scheme: Scheme) -> Self {
        let (name, shape) = (elements.name.clone(), elements.shape.clone());
        let (layout, order) = (Layout::Picofloat.keyword(), Order::Rows);
        Self { layout, name, shape, scheme, order, elements, scales: None, tensor_scale: None }
    }

    pub(super) fn of_manifest(manifest: &Manifest, tensors: &ByName<'a>) -> Result<Vec<Self>> {
        let spec: AnySpec = manifest.spec.parse().context("its metadata names no format")?;
        let scheme = Scheme::of(&spec);
        let get = |name: &String| {
            let stored = tensors.get(name);
            stored
                .with_context(|| format!("its metadata lists the tensor {name:?}, which it lacks"))
        };
        let parts = manifest.tensors.iter().map(|encoded| {
            let tensor_scale = encoded.tensor_scale.as_ref().map(get).transpose()?;
            Ok(Self {
                shape: encoded.shape.clone(),
                scales: encoded.scales.as_ref().map(get).transpose()?,
                tensor_scale: tensor_scale.map(|stored| (stored, Meaning::Multiplier)),
                ..Self::unscaled(get(&encoded.name)?, scheme)
            })
        });
        parts.collect()
    }

    pub fn scale_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let scales = [self.scales, self.tensor_scale.map(|(stored, _)| stored)];
        scales.into_iter().flatten().map(|part| part.name.as_str())
    }

    pub fn tensor(&self, files: &[File]) -> Result<Tensor> {
        check_shape(&self.shape)?;
        let grid = Grid::new(self.scheme, &self.shape);
        let bytes = self.elements.count() * self.elements.plain.dtype.bitsize() / 8;
        let (needed, shape) = (grid.element_bytes(), &self.shape);
        ensure!(bytes == needed, "the shape {shape:?} needs {needed} bytes, but there are {bytes}");
        let (scales, needed) = (self.scales.map_or(0, Stored::count), grid.scale_count());
        ensure!(
            scales == needed || self.order != Order::Rows,
            "the shape {shape:?} needs {needed} scales, but there are {scales}"
        );
        if let Some(Stored { plain, .. }) = self.scales {
            let suits = if self.scheme.scale_bytes() == 1 {
                plain.dtype.bitsize() == 8
            } else {
                plain.is_float()
            };
            ensure!(suits, "its scales cannot be {}", plain.dtype);
        }
        let packed = Packed {
            grid,
            order: self.order,
            elements: self.elements.plain,
            scales: self.scales.map(|scales| scales.plain),
            tensor_scales: self.tensor_scales(files)?,
        };
        Ok(Tensor::new(self.name.clone(), self.shape.clone(), Storage::Packed(Box::new(packed))))
    }

    fn tensor_scales(&self, files: &[File]) -> Result<Vec<f32>> {
        let Some((stored, meaning)) = self.tensor_scale else { return Ok(Vec::new()) };
        ensure!(
            stored.plain.is_float() && [1, matrix_count(&self.shape)].contains(&stored.count()),
            "{:?} is not one number, or one for each matrix",
            stored.name
        );
        let mut scales = vec![0.0; stored.count()];
        stored.plain.read(files, 0, &mut scales)?;
        Ok(scales.into_iter().map(|scale| meaning.multiplier(scale)).collect())
    }
}
