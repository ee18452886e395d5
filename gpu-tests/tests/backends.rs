//! Every back end against the golden table, and planted faults that the checks must catch.

use std::slice;
use std::sync::LazyLock;

use anyhow::Result;
use clap::ValueEnum;
use picofloat_gpu_tests::{Backend, Build, Kind, Subject, quick_check, sweep};
use picofloat_testkit::{PREDEFINED_NAMES, custom_specs};

const CUSTOM: usize = 300;
const CUSTOM_IN_WGSL: usize = 40;

/// The predefined formats, then the custom ones.
static SUBJECTS: LazyLock<Vec<Subject>> = LazyLock::new(|| {
    let custom = custom_specs(CUSTOM);
    let texts = PREDEFINED_NAMES.iter().copied().chain(custom.iter().map(|spec| &*spec.text));
    texts.map(subject).collect()
});

fn subject(text: &str) -> Subject {
    Subject::new(text).unwrap()
}

fn predefined_and(custom: usize) -> &'static [Subject] {
    &SUBJECTS[..PREDEFINED_NAMES.len() + custom]
}

fn check(kind: Kind, build: Build, subjects: &[Subject]) -> Result<()> {
    let mut backend = Backend::new(kind, build, subjects)?;
    subjects.iter().try_for_each(|subject| quick_check(&mut backend, subject))
}

#[track_caller]
fn assert_fails(result: Result<()>, reason: &str) {
    let message = format!("{:#}", result.expect_err("the fault went unseen"));
    assert!(message.contains(reason), "{message}");
}

#[test]
fn library() -> Result<()> {
    check(Kind::Declared, Build::Checked, predefined_and(0))?;
    check(Kind::Codec, Build::Checked, predefined_and(0))?;
    check(Kind::Slice, Build::Checked, predefined_and(0))
}

#[test]
fn rust() -> Result<()> {
    check(Kind::Rust, Build::Checked, &SUBJECTS)
}

#[test]
fn c() -> Result<()> {
    check(Kind::C, Build::Checked, &SUBJECTS)
}

#[test]
fn c_with_fast_math() -> Result<()> {
    check(Kind::C, Build::Fast, &SUBJECTS)
}

#[test]
fn c_as_cpp() -> Result<()> {
    check(Kind::Cpp, Build::Checked, predefined_and(0))
}

#[test]
fn cuda() -> Result<()> {
    check(Kind::Cuda, Build::Checked, &SUBJECTS)?;
    check(Kind::Cuda, Build::Fast, predefined_and(0))
}

#[test]
fn hip() -> Result<()> {
    check(Kind::Hip, Build::Checked, &SUBJECTS)?;
    check(Kind::Hip, Build::Fast, predefined_and(0))
}

#[test]
fn wgsl() -> Result<()> {
    // naga goes over the whole module for each pipeline, so modules are kept small.
    let mut modules = predefined_and(CUSTOM_IN_WGSL).chunks(4);
    modules.try_for_each(|subjects| check(Kind::Wgsl, Build::Checked, subjects))
}

/// Source that sends ties away from zero, judged by the table that sends them to even.
#[test]
fn a_tie_fault_is_caught_in_each_language() -> Result<()> {
    const FIRST_TIE: u32 = 0x3A80_0000;
    let (right, wrong) = (subject("E4M3"), subject("E4M3 < round: nearest_away >"));
    let reason = format!("{FIRST_TIE:#X} gave 0x1, but the golden table says 0x0");

    // The library's paths have no source to tamper with.
    let library = [Kind::Declared, Kind::Codec, Kind::Slice];
    for &kind in Kind::value_variants().iter().filter(|kind| !library.contains(kind)) {
        let mut backend = Backend::new(kind, Build::Checked, slice::from_ref(&wrong))?;
        assert_fails(quick_check(&mut backend, &right), &reason);

        let backends = &mut [backend];
        sweep(backends, &right, FIRST_TIE - 1000..=FIRST_TIE - 1)?;
        assert_fails(sweep(backends, &right, FIRST_TIE - 1_500_000..=FIRST_TIE), &reason);
    }
    Ok(())
}

#[test]
fn faults_beside_the_rounding_are_caught() {
    for (kind, fault, reason) in [
        (Kind::C, include_str!("faults/signed_overflow.h"), "e4m3_decode: the driver stopped"),
        (Kind::Cuda, include_str!("faults/overrun.cuh"), "left the wrong bytes after"),
        (Kind::Hip, include_str!("faults/no_stride.cuh"), "gave 0xA5"),
    ] {
        assert_fails(check(kind, Build::Checked, &[subject("E4M3").with_appendix(fault)]), reason);
    }
}
