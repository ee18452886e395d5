use std::error::Error;
use std::path::Path;
use std::{env, fs};

use picofloat_codegen::{Generator, Target};

fn main() -> Result<(), Box<dyn Error>> {
    let source = Generator::new(&"e2m1".parse()?)?.source(Target::Rust);
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("e2m1.rs"), source)?)
}
