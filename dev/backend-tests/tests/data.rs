//! Runs the source of lookup tables and arrays, beside a format's own source, in every language.

use anyhow::Result;
use picofloat::{E2M1, E2M3, E4M3, E5M2, UF11, packed};
use picofloat_backend_tests::webgpu::Shader;
use picofloat_codegen::{Array, Generator, Lookup, Spec, Target};
use xshell::{Shell, cmd};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const WEIGHTS: [f32; 5] = [0.3, -1.0, 7.4, 1e9, 2.2];

fn silu(x: f32) -> f64 {
    f64::from(x) / (1.0 + f64::from(-x).exp())
}

fn has_arrays(target: Target) -> bool {
    matches!(target, Target::Rust | Target::C)
}

fn source(target: Target) -> Result<String> {
    let spec = |name: &str| name.parse::<Spec>();
    let tables = [
        Lookup::rounded("silu", &spec("e4m3")?, &spec("e4m3")?, silu)?,
        Lookup::rounded("Square", &spec("e2m3")?, &spec("uf11")?, |x| x * x)?,
        Lookup::new("doubled", &spec("e2m1")?, |x| (2.0 * x) as i8)?,
        Lookup::new("small", &spec("e2m1")?, |x| (40.0 * x.abs()) as i16)?,
        Lookup::new("zeros", &spec("e2m1")?, |_| 0_u32)?,
        Lookup::new("value", &spec("e5m2")?, |x| x)?,
    ];
    let mut source: String = tables.iter().map(|t| t.source(target)).collect::<Result<_, _>>()?;
    if has_arrays(target) {
        source += &Array::new("plain", &spec("uf11")?, WEIGHTS)?.source(target)?;
        source += &Array::new("dense", &spec("e2m3")?, WEIGHTS)?.packed().source(target)?;
    }
    Ok(source + &Generator::new(&spec("e4m3")?)?.source(target))
}

/// From the library's types, which share no rounding with the generator of tables.
fn expected(target: Target) -> Result<Vec<u32>> {
    let entries = |code| {
        let (fp6, fp4) = (E2M3::from_bits(code).to_f32(), E2M1::from_bits(code).to_f32());
        [
            E4M3::from_f64(silu(E4M3::from_bits(code).to_f32())).to_bits().into(),
            UF11::from_f32(fp6 * fp6).to_bits().into(),
            ((2.0 * fp4) as i32).cast_unsigned(),
            (40.0 * fp4.abs()) as u32,
            0,
            E5M2::from_bits(code).to_f32().to_bits(),
        ]
    };
    let mut words: Vec<u32> = (0..=u8::MAX).flat_map(entries).collect();
    if has_arrays(target) {
        let mut bytes = [0_u8; 4];
        packed::pack(&E2M3::from_f32_array(WEIGHTS), &mut bytes)?;
        words.extend([WEIGHTS.len() as u32; 2]);
        words.extend(UF11::from_f32_array(WEIGHTS).map(|code| u32::from(code.to_bits())));
        words.extend(bytes.map(u32::from));
    }
    Ok(words)
}

fn run_on_host(target: Target, source: &str) -> Result<Vec<u32>> {
    let sh = Shell::new()?;
    let folder = sh.create_temp_dir()?;
    sh.change_dir(folder.path());
    sh.write_file("generated.inc", source)?;
    let (driver, compiler) = match target {
        Target::Rust => ("print.rs", cmd!(sh, "rustc --edition 2024 -Dwarnings")),
        Target::C => ("print.c", cmd!(sh, "gcc -std=c99")),
        Target::Cuda => ("print.c", cmd!(sh, "g++ -std=c++17 -include shim.h")),
        _ => ("print.c", cmd!(sh, "g++ -std=c++17")),
    };
    let include = format!("-I{ROOT}/drivers");
    let c_flags = ["-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", &include];
    let flags = if target == Target::Rust { &[][..] } else { &c_flags };
    sh.copy_file(format!("{ROOT}/tests/data/{driver}"), ".")?;
    compiler.args(flags).args([driver, "-o", "print"]).quiet().run()?;
    let output = sh.cmd(folder.path().join("print")).read()?;
    Ok(output.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}

fn run_on_device(source: &str, words: usize) -> Result<Vec<u32>> {
    let mut shader = Shader::new(&[source, include_str!("data/store.wgsl")].concat())?;
    let mut output = vec![u32::MAX; words];
    let buffer = shader.upload(bytemuck::cast_slice(&output));
    shader.dispatch("store", 1, &[(0, buffer.as_entire_buffer_binding())])?;
    shader.download(&buffer, bytemuck::cast_slice_mut(&mut output))?;
    Ok(output)
}

#[test]
fn on_the_host() -> Result<()> {
    for target in [Target::Rust, Target::C, Target::Cuda, Target::Hip] {
        assert_eq!(run_on_host(target, &source(target)?)?, expected(target)?, "{target}");
    }
    Ok(())
}

#[test]
fn in_wgsl() -> Result<()> {
    let expected = expected(Target::Wgsl)?;
    assert_eq!(run_on_device(&source(Target::Wgsl)?, expected.len())?, expected);
    Ok(())
}

#[test]
fn a_planted_mask_is_caught() -> Result<()> {
    let faulty = source(Target::C)?.replacen("code_mask = 0x0Fu", "code_mask = 0x07u", 1);
    assert!(run_on_host(Target::C, &faulty)? != expected(Target::C)?, "the fault went unseen");
    Ok(())
}
