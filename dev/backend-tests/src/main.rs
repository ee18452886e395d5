//! The long runs. `cargo xtask sweep` and `cargo xtask weights` build this optimised and call it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, slice, thread};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use picofloat::__private::Level;
use picofloat_backend_tests::{Backend, Build, Kind, Subject, check_decoders, sweep};
use picofloat_testkit::PREDEFINED_NAMES;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Try all 2^32 inputs and every code against the golden table.
    Sweep {
        /// Specs, or names of predefined formats.
        #[arg(default_values = PREDEFINED_NAMES)]
        specs: Vec<String>,
        /// The back ends, separated by commas.
        #[arg(long, value_delimiter = ',', default_value = "declared,codec,slice")]
        backend: Vec<Kind>,
    },
    /// Encode the weights that `dev/oracles/model.py` wrote.
    Weights { folder: PathBuf },
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Sweep { specs, backend } => {
            let subjects: Result<Vec<_>> = specs.iter().map(|spec| Subject::new(spec)).collect();
            let names: Vec<_> = backend.iter().map(Kind::to_string).collect();
            if backend.contains(&Kind::Slice) {
                let (run, not_run): (Vec<&Level>, Vec<_>) =
                    Level::ALL.iter().partition(|level| level.is_available());
                println!(
                    "This CPU runs the levels {run:?}. Levels that it cannot run: {not_run:?}"
                );
            }
            for (spec, subject) in specs.iter().zip(subjects?) {
                let start = Instant::now();
                sweep_in_parallel(&subject, &backend)?;
                let (names, seconds) = (names.join(", "), start.elapsed().as_secs_f64());
                println!(
                    "{spec}: all 2^32 inputs and every code match in {names} ({seconds:.0} s)"
                );
            }
            Ok(())
        }
        Command::Weights { folder } => weights(&folder),
    }
}

fn sweep_in_parallel(subject: &Subject, kinds: &[Kind]) -> Result<()> {
    let workers = thread::available_parallelism()?.get() as u64;
    let share = |worker: u64| {
        let mut backends = Vec::new();
        for &kind in kinds {
            let mut backend = Backend::new(kind, Build::Fast, slice::from_ref(subject))?;
            check_decoders(&mut backend, subject)?;
            backends.push(backend);
        }
        let [first, next] = [worker, worker + 1].map(|worker| (worker << 32) / workers);
        sweep(&mut backends, subject, first as u32..=(next - 1) as u32)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..workers).map(|n| scope.spawn(move || share(n))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a worker panicked"))
    })
}

fn weights(folder: &Path) -> Result<()> {
    const KINDS: [Kind; 5] = [Kind::Slice, Kind::C, Kind::Cuda, Kind::Hip, Kind::Wgsl];
    const FORMATS: [(&str, &str); 3] =
        [("E4M3", "float8_e4m3fn"), ("E5M2", "float8_e5m2"), ("E2M1", "float4_e2m1fn")];
    let read = |file: String| fs::read(folder.join(&file)).context(file);

    println!("Millions of weights a second, best of three:");
    println!("    {}", KINDS.map(|kind| format!("{kind:>8}")).concat());
    for (name, dtype) in FORMATS {
        let subject = Subject::new(name)?;
        let bytes = read(format!("{dtype}.f32"))?;
        let weights: Vec<_> = bytes.as_chunks().0.iter().map(|&w| u32::from_le_bytes(w)).collect();
        let golden: Vec<_> = weights.iter().map(|&w| subject.table().encode(w) as u8).collect();
        ensure!(read(format!("{dtype}.codes"))? == golden, "{name}: ml_dtypes' bytes differ");

        let mut row = name.to_owned();
        for kind in KINDS {
            let mut backend = Backend::new(kind, Build::Fast, slice::from_ref(&subject))?;
            let mut best = Duration::MAX;
            for _ in 0..3 {
                let output = backend.encode(&subject, &weights)?;
                ensure!(output.bytes == golden, "{name}: the bytes of `{kind}` differ");
                best = best.min(output.elapsed);
            }
            row += &format!("{:8.0}", weights.len() as f64 / best.as_secs_f64() / 1e6);
        }
        println!("{row}");
    }
    println!("Every path gave the same bytes as the golden table and ml_dtypes.");
    Ok(())
}
