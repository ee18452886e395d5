//! What a real GPU would execute: Mesa's driver for AMD compiles for a chip that is not there.

use std::env::consts::ARCH;

use anyhow::{Result, ensure};
use naga::back::spv;
use picofloat_backend_tests::kernels::Module;
use picofloat_codegen::{Part, Target};
use xshell::{Shell, cmd};

use super::parse;
use crate::{assert_fails, modules};

/// Each kernel moves its floats 16 bytes at a time, and keeps its arrays in registers.
fn check(modules: &[Module]) -> Result<()> {
    let sh = Shell::new()?;
    let folder = sh.create_temp_dir()?;
    sh.change_dir(folder.path());
    sh.write_file("radv.c", include_str!("radv.c"))?;
    cmd!(sh, "cc -Wall -Wextra -Werror radv.c -lvulkan -o radv").quiet().run()?;
    sh.set_var("VK_ICD_FILENAMES", format!("/usr/share/vulkan/icd.d/radeon_icd.{ARCH}.json"));
    sh.set_var("RADV_FORCE_FAMILY", "navi21");
    sh.set_var("RADV_DEBUG", "shaders,nocache");

    for module in modules {
        let (ir, info) = parse(module)?;
        for kernel in module.kernels(Target::Wgsl) {
            let (name, shader_stage) = (&kernel.name, naga::ShaderStage::Compute);
            let pipeline = spv::PipelineOptions { shader_stage, entry_point: name.clone() };
            let words = spv::write_vec(&ir, &info, &Default::default(), Some(&pipeline))?;
            sh.write_file("kernel.spv", bytemuck::cast_slice(&words))?;
            let log =
                sh.cmd(folder.path().join("radv")).args(["kernel.spv", name]).read_stderr()?;
            let disassembly = log.rsplit_once("disasm:").unwrap_or_default().1;

            let is_store = kernel.operation.starts_with("de");
            let wide = if is_store { "buffer_store_dwordx4" } else { "buffer_load_dwordx4" };
            let mut mnemonics = disassembly.split_whitespace();
            ensure!(mnemonics.any(|mnemonic| mnemonic == wide), "{name} has no {wide}");
            ensure!(!disassembly.contains("scratch_"), "{name} uses scratch memory");
        }
    }
    Ok(())
}

#[test]
fn floats_move_16_bytes_at_a_time() -> Result<()> {
    check(&modules::elements(&["E4M3", "E3M2"], &[Part::Halves])?)?;
    check(&modules::blocks(&["mxfp4", "nvfp4"], &[])?)?;
    let scattered = Module::elements("E4M3", &[])?.with_edit("[i + 1u]", "[i + 5u]");
    assert_fails(check(&[scattered]), "has no buffer_load_dwordx4");
    Ok(())
}
