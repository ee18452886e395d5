//! Answers one request of `dev/oracles/blocks/ours.py`: `TASK PRESET RULE ROWS COLUMNS TENSOR_SCALE`.
//!
//! `-` leaves out the rule or the tensor scale. The matrix comes on standard input, and each part
//! of the answer goes out after its length.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, bail};
use picofloat::block::{BlockFormat, Blocks, Layout, Quantizer, ScaleRule, ggml, swizzle};

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [task, preset, rule, rows, columns, tensor_scale] = &args[..] else {
        bail!("expected TASK PRESET RULE ROWS COLUMNS TENSOR_SCALE");
    };
    let mut format = BlockFormat::named(preset).context("no such preset")?;
    if rule != "-" {
        let rule = ScaleRule::ALL.iter().find(|known| known.keyword() == rule);
        format = format.with_rule(*rule.context("no such rule")?)?;
    }
    let layout = Layout::new(format, rows.parse()?, columns.parse()?)?;
    let mut quantizer = Quantizer::new(layout);
    if tensor_scale != "-" {
        quantizer = quantizer.with_tensor_scale(tensor_scale.parse()?);
    }
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let quantize = || {
        let values: Vec<f32> = input.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect();
        quantizer.quantize_to_vec(&values)
    };

    let parts = match task.as_str() {
        "edges" => vec![edges(layout)],
        "quantize" => describe(quantize()?)?,
        "from-ggml" => describe(from_ggml(layout, &input)?)?,
        "to-ggml" => {
            let mut bytes = vec![0; ggml::bytes(layout)?];
            ggml::write(&quantize()?, &mut bytes)?;
            vec![bytes]
        }
        "swizzle" => {
            let mut bytes = vec![0; swizzle::bytes(layout)?];
            swizzle::write(&quantize()?, &mut bytes)?;
            vec![bytes]
        }
        _ => bail!("no task is called {task}"),
    };
    let mut output = io::stdout().lock();
    for part in parts {
        output.write_all(&(part.len() as u64).to_le_bytes())?;
        output.write_all(&part)?;
    }
    Ok(output.flush()?)
}

/// One edge block in each row.
fn edges(layout: Layout) -> Vec<u8> {
    let ((rows, columns), mut rng) = (layout.shape(), fastrand::Rng::with_seed(0xED6E));
    bytes(&picofloat_testkit::edge_values(&mut rng, rows * columns, columns))
}

fn from_ggml(layout: Layout, theirs: &[u8]) -> Result<Blocks<Vec<u8>>> {
    let (mut scales, mut elements) =
        (vec![0; layout.scale_bytes()], vec![0; layout.element_bytes()]);
    ggml::read(layout, theirs, &mut scales, &mut elements)?;
    Ok(if layout.format().has_tensor_scale() {
        Blocks::new_two_level(layout, scales, elements, 1.0)?
    } else {
        Blocks::new(layout, scales, elements)?
    })
}

/// The scales, the elements, the values and the tensor scale.
fn describe(blocks: Blocks<Vec<u8>>) -> Result<Vec<Vec<u8>>> {
    let (rows, columns) = blocks.layout().shape();
    let mut values = vec![0.0; rows * columns];
    blocks.dequantize(&mut values)?;
    let tensor_scale = bytes(blocks.tensor_scale().as_slice());
    let (scales, elements) = blocks.into_parts();
    Ok(vec![scales, elements, bytes(&values), tensor_scale])
}

fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
