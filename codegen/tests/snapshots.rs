//! The generated text, so that a change to it shows in review. `dev/backend-tests` executes it.

use picofloat_codegen::{BlockGenerator, Generator, Part, Target};

fn generator(spec: &str) -> Generator {
    Generator::new(&spec.parse().unwrap()).unwrap()
}

/// The other languages are in `generated/`.
#[test]
fn e4m3_in_rust_and_the_scripts() {
    let generator = generator("e4m3");
    for target in [Target::Rust, Target::Js, Target::Python] {
        insta::assert_snapshot!(format!("e4m3_{target}"), generator.source(target));
    }
}

#[test]
fn the_golden_table_as_json() {
    insta::assert_snapshot!("e2m1_json", generator("e2m1").table_json());
}

/// Hosts read these keys, bindings and offsets.
#[test]
fn the_kernels_as_json() {
    let blocks = BlockGenerator::new(&"nvfp4".parse().unwrap()).unwrap().with(&[Part::Stochastic]);
    insta::assert_snapshot!("nvfp4_wgsl_kernels", blocks.kernels_json(Target::Wgsl));
    insta::assert_snapshot!("e4m3_cuda_kernels", generator("e4m3").kernels_json(Target::Cuda));
}

#[test]
fn a_file_opens_with_the_command_that_remakes_it() {
    let spec =
        "Odd_1 < e:2, m:1, bias:-3, finite, encoder: table, decoder: compact, section: \".x\" >";
    for &target in Target::ALL {
        let source = generator(spec).source(target);
        let command = source.lines().find(|line| line.contains("picofloat gen '")).unwrap();
        assert!(command.ends_with(&format!("' --target {target}")));
        assert_eq!(generator(command.split('\'').nth(1).unwrap()).source(target), source);
    }
}
