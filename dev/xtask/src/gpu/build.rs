//! From source text to disassembly.

use std::path::Path;

use anyhow::Result;
use picofloat_codegen::Target;
use xshell::{Shell, cmd};

use super::assembly::{self, Assembly};
use super::{DRIVERS, cuda, hip_clang, nvcc};

pub const NATIVE: &str = "-DPICOFLOAT_NATIVE";
const BY_NAME: &str = r#"-DPICOFLOAT_KERNEL=extern "C" __global__"#;

#[derive(Clone, Copy, Debug)]
pub struct Build<'a> {
    pub architecture: &'a str,
    pub flags: &'a [&'a str],
    /// The program of [`nvrtc`], to use in place of nvcc.
    pub nvrtc: Option<&'a Path>,
}

impl<'a> Build<'a> {
    pub fn new(architecture: &'a str, flags: &'a [&'a str]) -> Self {
        Self { architecture, flags, nvrtc: None }
    }

    pub fn target(self) -> Target {
        if self.architecture.starts_with("sm_") { Target::Cuda } else { Target::Hip }
    }

    pub fn is_native(self) -> bool {
        self.flags.contains(&NATIVE) && !self.flags.contains(&"-DPICOFLOAT_PORTABLE")
    }

    pub fn disassemble(self, sh: &Shell, source: &str) -> Result<Assembly> {
        let Self { architecture, flags, nvrtc } = self;
        let folder = sh.create_temp_dir()?;
        let [input, output] = ["kernels.cu", "kernels.o"].map(|name| folder.path().join(name));
        sh.write_file(&input, source)?;
        let files = [&input, Path::new("-o"), &output];
        if self.target() == Target::Hip {
            hip_clang(sh, architecture)?.args(["-c", BY_NAME]).args(flags).args(files).run()?;
            return Ok(assembly::amdgcn(&cmd!(sh, "llvm-objdump-22 -d {output}").read()?));
        }
        let compile = match nvrtc {
            Some(nvrtc) => cmd!(sh, "{nvrtc} {input} {output} -arch={architecture}").quiet(),
            None => nvcc(sh, architecture)?.args(["-cubin", BY_NAME]).args(files),
        };
        compile.args(flags).run()?;
        let tools = cuda(sh)?.join("bin");
        let disassemble = cmd!(sh, "{tools}/cuobjdump -sass {output}").env("NVDISASM_PATH", &tools);
        Ok(assembly::sass(&disassemble.read()?))
    }
}

/// Builds a program that hands NVRTC one file and no header.
pub fn nvrtc(sh: &Shell, program: &Path) -> Result<()> {
    let cuda = cuda(sh)?;
    // NVRTC loads a second library, which only the older kind of search path reaches.
    let link = format!("-Wl,--disable-new-dtags,-rpath,{}/lib", cuda.display());
    let compile = cmd!(sh, "g++ -Wall -Werror -isystem {cuda}/include {DRIVERS}/nvrtc.cpp");
    Ok(compile
        .arg(cuda.join("lib/libnvrtc.so.13"))
        .args([&link, "-o"])
        .arg(program)
        .quiet()
        .run()?)
}
