//! The short cuts of the integer product and quotient against the FPU, and the manual's kernel.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use picofloat_backend_tests::kernels::Module;
use picofloat_codegen::Part;

use crate::{POISON, assert_fails, shader};

const PRODUCT_AND_QUOTIENT: &str = "@compute @workgroup_size(128)
fn both(@builtin(global_invocation_id) id: vec3<u32>) {
    let i = 2u * id.x;
    driver_output[i] = e4m3_impl_product(driver_input[i], driver_input[i + 1u]);
    driver_output[i + 1u] = e4m3_impl_quotient(driver_input[i], driver_input[i + 1u]);
}";

/// Powers of two, carries, and short mantissas whose products are ties.
fn operand(rng: &mut Rng, field: u32, kind: u32) -> u32 {
    let mantissa = match kind {
        0 => 0,
        1 => u32::MAX,
        2 => rng.u32(..) << rng.u32(10..23),
        3 => rng.u32(..) >> rng.u32(20..32),
        _ => rng.u32(..),
    };
    u32::from(rng.bool()) << 31 | field << 23 | mantissa & 0x7F_FFFF
}

/// Every pair of exponents, with every pair of kinds of mantissa.
fn check(module: Module) -> Result<()> {
    let rng = &mut Rng::with_seed(754);
    let halves = || (0..256).flat_map(|field| (0..5).map(move |kind| (field, kind)));
    let pairs = halves().flat_map(|a| halves().flat_map(move |b| [a, b]));
    let operands: Vec<u32> = pairs.map(|(field, kind)| operand(rng, field, kind)).collect();
    let mut results = vec![POISON; operands.len()];
    shader(&[module], PRODUCT_AND_QUOTIENT)?.call(
        "both",
        operands.len() as u32 / 256,
        &operands,
        &mut results,
    )?;

    for (&[a, b], results) in operands.as_chunks().0.iter().zip(results.chunks(2)) {
        let [a, b] = [a, b].map(f32::from_bits);
        for ((sign, expected), &bits) in [('*', a * b), ('/', a / b)].into_iter().zip(results) {
            let actual = f32::from_bits(bits);
            let agrees = bits == expected.to_bits() || actual.is_nan() && expected.is_nan();
            ensure!(agrees, "{a:e} {sign} {b:e} gave {actual:e}, not {expected:e}");
        }
    }
    Ok(())
}

#[test]
fn products_and_quotients_equal_the_fpu() -> Result<()> {
    let module = || Module::elements("E4M3", &[Part::Scaled]);
    assert_fails(check(module()?.with_edit("- 1u + odd) >> (7u", ") >> (7u")), " * ");
    check(module()?)
}

#[test]
fn the_manuals_kernel_doubles_its_weights() -> Result<()> {
    let manual = include_str!("../../../../docs/wgsl.md");
    let kernel =
        manual.split("```").find_map(|block| Some(block.strip_prefix("wgsl")?.split_once('\n')?.1));
    let mut shader = shader(&[Module::elements("E4M3", &[])?], kernel.context("it has none")?)?;
    // 1, -2, the smallest value and the largest, which saturates.
    let mut doubled = [POISON];
    shader.call("double", 1, &[0x7E01_C038], &mut doubled)?;
    assert_eq!(doubled, [0x7E02_C840]);
    Ok(())
}
