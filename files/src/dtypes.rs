//! The formats that safetensors has a dtype for.

use std::sync::LazyLock;

use picofloat::{Codec, Format};
use safetensors::Dtype;

use crate::spec;

/// FP6 is absent: PyTorch refuses to load a file that has it.
const WRITTEN: [Dtype; 8] = [
    Dtype::F8_E4M3,
    Dtype::F8_E5M2,
    Dtype::F8_E4M3FNUZ,
    Dtype::F8_E5M2FNUZ,
    Dtype::F8_E8M0,
    Dtype::F4,
    Dtype::F16,
    Dtype::BF16,
];

/// The codec of a float of up to 16 bits.
pub fn codec(dtype: Dtype) -> Option<Codec> {
    // Each standard format answers to its dtype's name. A checkpoint asks once for every tensor.
    static CODECS: LazyLock<Vec<(Dtype, Option<Codec>)>> = LazyLock::new(|| {
        let dtypes = WRITTEN.into_iter().chain([Dtype::F6_E2M3, Dtype::F6_E3M2]);
        dtypes.map(|dtype| (dtype, spec::codec(&dtype.to_string()))).collect()
    });
    CODECS.iter().find(|(known, _)| *known == dtype)?.1
}

/// The dtype that holds this format's codes.
pub fn of_format(format: Format) -> Option<Dtype> {
    WRITTEN.into_iter().find(|&dtype| codec(dtype).is_some_and(|codec| codec.format() == format))
}
