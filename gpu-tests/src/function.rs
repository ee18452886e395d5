//! The functions that a back end offers for each format.

use crate::Subject;

/// What a function takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    /// An `f32` as a `u32`.
    Bits,
    Float,
    Code,
}

/// One conversion of a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    suffix: &'static str,
    pub(crate) input: Element,
    pub(crate) output: Element,
    /// Whether it takes whole buffers. The drivers loop over the others.
    pub(crate) is_kernel: bool,
}

impl Function {
    pub(crate) const ENCODE: Self = Self::scalar("encode", Element::Bits, Element::Code);
    pub(crate) const DECODE: Self = Self::scalar("decode", Element::Code, Element::Bits);
    pub(crate) const FROM_F32: Self = Self::scalar("from_f32", Element::Float, Element::Code);
    pub(crate) const TO_F32: Self = Self::scalar("to_f32", Element::Code, Element::Float);
    pub(crate) const ENCODE_KERNEL: Self = Self::FROM_F32.kernel("encode_kernel");
    pub(crate) const DECODE_KERNEL: Self = Self::TO_F32.kernel("decode_kernel");

    const fn scalar(suffix: &'static str, input: Element, output: Element) -> Self {
        Self { suffix, input, output, is_kernel: false }
    }

    const fn kernel(self, suffix: &'static str) -> Self {
        Self { suffix, is_kernel: true, ..self }
    }

    pub(crate) fn encodes(self) -> bool {
        self.output == Element::Code
    }

    /// Its name in generated source.
    pub(crate) fn name(self, subject: &Subject) -> String {
        format!("{}_{}", subject.spec.prefix(), self.suffix)
    }
}
