use picofloat::block::{BlockFormat, Element, Scale, Span};
use picofloat_codegen::{Format, Predefined, Spec};

/// A block format's parts, in words.
pub struct Parts {
    pub element: String,
    pub scale: String,
    pub span: String,
}

impl Parts {
    pub fn of(blocks: BlockFormat) -> Self {
        let name = |format: Format| {
            let mut specs = Predefined::ALL.iter().filter_map(|known| known.name.parse().ok());
            specs
                .find(|spec: &Spec| spec.format() == format)
                .map_or(format.to_string(), |spec| spec.name().into())
        };
        let element = match blocks.element() {
            Element::Float(format, _) => name(format),
            _ => format!("int{}", blocks.element_bits()),
        };
        let scale = match blocks.scale() {
            Scale::PowerOfTwo(format, _) | Scale::TwoLevel(format) => name(format),
            _ => "f32".into(),
        };
        let span = match blocks.span() {
            Span::Run(length) => format!("{length} in a row"),
            Span::Row => "a row".into(),
            Span::Tile { rows, columns } => format!("{rows} by {columns}"),
            _ => "the tensor".into(),
        };
        let span =
            if blocks.has_tensor_scale() { span + ", with an f32 for the tensor" } else { span };
        Self { element, scale, span }
    }
}
