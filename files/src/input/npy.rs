//! NumPy's files: one array in `.npy`, and a zip archive of them in `.npz`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::DeflateDecoder;
use picofloat::Codec;
use rawzip::{CompressionMethod, ZipArchive};
use safetensors::Dtype;

use super::transpose;
use crate::disk;
use crate::scheme::Scheme;
use crate::source::Source;
use crate::tensor::{Input, Storage, Tensor, check_length, check_names, check_shape, plain::Plain};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const MAX_HEADER_BYTES: usize = 10_000;
const TYPES: [(&str, Dtype); 11] = [
    ("f2", Dtype::F16),
    ("f4", Dtype::F32),
    ("f8", Dtype::F64),
    ("i1", Dtype::I8),
    ("i2", Dtype::I16),
    ("i4", Dtype::I32),
    ("i8", Dtype::I64),
    ("u1", Dtype::U8),
    ("u2", Dtype::U16),
    ("u4", Dtype::U32),
    ("u8", Dtype::U64),
];
/// What NumPy writes for ml_dtypes' types, whose names it does not keep. `f1` is `float8_e5m2`.
const UNTYPED: [(&str, Dtype); 3] = [("V1", Dtype::U8), ("f1", Dtype::U8), ("V2", Dtype::U16)];

pub fn open(file: File, source: &Source) -> Result<Input<'_>> {
    let (file, tensor) = read_array(file, source.stem(), source)?;
    Ok(Input::new(source, file, vec![tensor]))
}

/// Unpacks the arrays that are asked for into one scratch file.
pub fn open_archive(file: File, source: &Source) -> Result<Input<'_>> {
    let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_file(file, &mut buffer);
    let archive = archive.context("it is truncated, or not an npz file")?;
    let (mut joined, mut tensors) = (disk::scratch()?, Vec::new());
    let (mut entries, mut known, mut seen) =
        (archive.entries(&mut buffer), Vec::new(), HashSet::new());
    while let Some(entry) = entries.next_entry()? {
        let name = String::from_utf8_lossy(entry.file_path().as_ref()).into_owned();
        let name = name.strip_suffix(".npy").unwrap_or(&name).to_owned();
        ensure!(seen.insert(name.clone()), "it has two arrays named {name:?}");
        let mut unpack = || {
            let (member, mut unpacked) = (archive.get_entry(entry.wayfinder())?, disk::scratch()?);
            let bytes: Box<dyn Read> = match entry.compression_method() {
                CompressionMethod::STORE => Box::new(member.reader()),
                CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(member.reader())),
                _ => bail!("it is compressed in a way that NumPy does not use"),
            };
            io::copy(&mut member.verifying_reader(bytes), &mut unpacked)
                .context("cannot unpack it")?;
            let (mut file, mut tensor) = read_array(unpacked, name.clone(), source)?;
            if let Storage::Plain(plain) | Storage::Unpacked(plain, _) = &mut tensor.storage {
                file.seek(SeekFrom::Start(plain.offset))?;
                plain.offset = joined.stream_position()?;
            }
            tensors.push(tensor);
            io::copy(&mut file, &mut joined).context("cannot unpack it")
        };
        if source.tensors.is_empty() || source.tensors.contains(&name) {
            unpack().with_context(|| format!("in array {name:?}"))?;
        }
        known.push(name);
    }
    check_names(&source.tensors, &known)?;
    Ok(Input::new(source, joined, tensors))
}

/// The header of a row-major array of little-endian floats.
pub fn header(dtype: Dtype, shape: &[usize]) -> Result<Vec<u8>> {
    const ALIGNMENT: usize = 64;
    let (code, _) = TYPES.iter().find(|known| known.1 == dtype).context("npy has no bf16")?;
    let sides = String::from_iter(shape.iter().map(|side| format!("{side}, ")));
    let text = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({sides}), }}");
    let prefix = MAGIC.len() + 4;
    let width = (prefix + text.len() + 1).next_multiple_of(ALIGNMENT) - prefix - 1;
    let length = u16::try_from(width + 1).context("npy cannot hold so many axes")?;
    Ok([MAGIC, &[1, 0], &length.to_le_bytes(), format!("{text:width$}\n").as_bytes()].concat())
}

/// The array, and a file that holds it in row-major order.
fn read_array(file: File, name: String, source: &Source) -> Result<(File, Tensor)> {
    let (header, offset) = read_header(&file)?;
    let is_flat = header.matches(['{', '(', '[']).count() <= 2;
    ensure!(is_flat, "it is a structured array; save one of its fields");
    let field = |key: &str, end: &[char]| {
        let value =
            header.split_once(&format!("'{key}':")).and_then(|(_, rest)| rest.split_once(end));
        value.map(|(value, _)| value).context("its header is damaged")
    };
    let sides = field("shape", &[')'])?.trim_start_matches('(').split_terminator(',');
    let shape =
        sides.map(str::parse).collect::<Result<Vec<_>, _>>().context("its shape is damaged")?;
    check_shape(&shape)?;
    let descr = field("descr", &[',', '}'])?;
    let (dtype, codec) = element_type(descr, source.format.as_ref().map(Scheme::of))?;
    let mut plain = Plain { is_big_endian: descr.starts_with("'>"), ..Plain::new(dtype, offset) };
    let size = dtype.bitsize() / 8;
    check_length(&file, offset + (shape.iter().product::<usize>() * size) as u64)?;

    let long_axes: Vec<usize> = shape.iter().copied().filter(|&side| side != 1).collect();
    let file = match field("fortran_order", &[',', '}'])? {
        "True" if long_axes.len() > 1 => {
            plain.offset = 0;
            transpose::from_fortran_order(&file, offset, &long_axes, size, source)?
        }
        "True" | "False" => file,
        _ => bail!("its header is damaged"),
    };
    let storage = codec.map_or(Storage::Plain(plain), |c| Storage::Unpacked(plain, Box::new(c)));
    Ok((file, Tensor::new(name, shape, storage)))
}

/// The header's dictionary, with single quotes and no spaces, and where the data starts.
fn read_header(mut file: &File) -> Result<(String, u64)> {
    let mut start = Vec::new();
    file.rewind()?;
    file.take(MAX_HEADER_BYTES as u64).read_to_end(&mut start)?;
    let length = match *start.strip_prefix(MAGIC).context("it is not an npy file")? {
        [1, _, a, b, ..] => 10 + u16::from_le_bytes([a, b]) as usize,
        [_, _, a, b, c, d, ..] => 12 + u32::from_le_bytes([a, b, c, d]) as usize,
        _ => bail!("it is truncated within its header"),
    };
    ensure!(
        length <= MAX_HEADER_BYTES,
        "its header claims {length} bytes; the limit is {MAX_HEADER_BYTES}"
    );
    let text = start.get(if start[MAGIC.len()] == 1 { 10 } else { 12 }..length);
    let text = String::from_utf8_lossy(text.context("it is truncated within its header")?);
    Ok((text.replace(char::is_whitespace, "").replace('"', "'"), length as u64))
}

/// The elements' type and, if they are ml_dtypes' codes, their format.
fn element_type(descr: &str, format: Option<Scheme>) -> Result<(Dtype, Option<Codec>)> {
    let code = descr.trim_matches('\'').trim_start_matches(['<', '>', '|']);
    let find =
        |types: &[(&str, Dtype)]| types.iter().find(|known| known.0 == code).map(|known| known.1);
    if let Some(dtype) = find(&TYPES) {
        return Ok((dtype, None));
    }
    let dtype = find(&UNTYPED)
        .with_context(|| format!("it holds {descr}, not f16, f32, f64 or integers"))?;
    let likely = match code {
        "V2" => "bf16",
        "f1" => "float8_e5m2",
        _ => "float8_e4m3fn",
    };
    let Some(Scheme::Elements(codec)) = format else {
        bail!(
            "it holds {descr}, as an ml_dtypes array does, and NumPy did not save which type; name it, as in `--format {likely}`"
        )
    };
    let (bits, stored) = (codec.format().bits() as usize, dtype.bitsize());
    ensure!(
        bits.next_multiple_of(8) == stored,
        "its elements have {stored} bits, but `--format` has {bits}"
    );
    Ok((dtype, Some(codec)))
}
