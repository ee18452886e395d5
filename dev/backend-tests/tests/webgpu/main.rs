//! Generated WGSL. `cargo xtask webgpu` runs `compilers` once, and the rest on each driver.

mod compilers;
mod functions;
mod kernels;
mod modules;
mod sweep;
mod upstream;

use std::env;

use anyhow::Result;
use picofloat_backend_tests::kernels::Module;
use picofloat_backend_tests::webgpu::{BINDINGS, Shader};
use picofloat_codegen::Target;

const POISON: u32 = 0xA5A5_A5A5;

/// The modules, and the test's own WGSL after them.
fn shader(modules: &[Module], own: &str) -> Result<Shader> {
    let sources = modules.iter().map(|module| module.source(Target::Wgsl));
    Shader::new(&[BINDINGS, &sources.collect::<String>(), own].concat())
}

#[track_caller]
fn assert_fails(result: Result<()>, reason: &str) {
    let message = format!("{:#}", result.expect_err("the fault went unseen"));
    assert!(message.contains(reason), "{message}");
}

/// The other tests prove something about flushing only on a driver that really flushes.
#[test]
fn the_driver_treats_subnormals_as_it_is_said_to() -> Result<()> {
    let multiply = "@compute @workgroup_size(1) fn multiply() {
        driver_output[0] = bitcast<u32>(bitcast<f32>(driver_input[0]) * bitcast<f32>(driver_input[1]));
    }";
    let (operands, mut product) = ([f32::MIN_POSITIVE, 0.5], [POISON]);
    shader(&[], multiply)?.call("multiply", 1, &operands.map(f32::to_bits), &mut product)?;
    let found = match product {
        [0] => "flushed",
        [0x40_0000] => "kept",
        _ => panic!("half the smallest normal value is not {product:X?}"),
    };
    match env::var("SUBNORMALS") {
        Ok(expected) => assert_eq!(found, expected),
        Err(_) => println!("On this device, subnormals are {found}."),
    }
    Ok(())
}
