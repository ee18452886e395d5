//! The far end of the worked example: three languages decode what the node sent.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use minifloat_tables::reference;
use picofloat_codegen::{Generator, Spec, Target};
use xshell::{Shell, cmd};

use super::{OUT, cargo};
use crate::tools;

/// As in the node.
const COUNTS_PER_LUX: f64 = 4.0;

/// Writes the Python and JavaScript of the node's spec, and gives their folder.
pub fn generate(sh: &Shell) -> Result<(Spec, PathBuf)> {
    let declaration = sh.read_file("firmware-tests/sensor/format.rs")?;
    let spec: Spec = declaration.split(['(', ')']).nth(1).context("no spec")?.parse()?;
    let (generator, dir) = (Generator::new(&spec)?, Path::new(OUT).join("sensor"));
    for target in [Target::Python, Target::Js] {
        let file = dir.join(spec.prefix()).with_extension(target.extension());
        sh.write_file(file, generator.source(target))?;
    }
    Ok((spec, dir))
}

/// Each receiver must give what the reference makes of the counts in the node's log.
pub fn receive(sh: &Shell, log: &str) -> Result<()> {
    tools::debian(sh, &["nodejs"])?;
    let (spec, dir) = generate(sh)?;
    let lines = |start| log.lines().filter_map(move |line| line.strip_prefix(start));
    let mut expected = Vec::new();
    for counts in lines("sampled ") {
        let lux = counts.parse::<f64>()? / COUNTS_PER_LUX;
        let code = reference::encode_f64(spec.format(), spec.policy(), lux);
        expected.push(f64::from(f32::from_bits(reference::decode(spec.format(), code))));
    }
    ensure!(!expected.is_empty(), "the node sampled nothing");

    let frames = lines("sent ").collect::<Vec<_>>().join("\n");
    let python = cmd!(sh, "python3 firmware-tests/sensor/receive.py").env("PYTHONPATH", &dir);
    for (language, receiver) in [
        ("Rust", cargo(sh, "run", &[])?.arg("--package=sensor-receiver")),
        ("Python", python),
        ("JavaScript", cmd!(sh, "node firmware-tests/sensor/receive.js {dir}/light.js")),
    ] {
        let values = receiver.stdin(&frames).read()?;
        let values = values.lines().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        ensure!(values == expected, "{language} decoded {values:?}, not {expected:?}");
    }
    Ok(())
}
