//! The command, as a user runs it.

use std::fs;
use std::process::{Command, Stdio};

use picofloat_codegen::{Generator, Spec, Target};

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_picofloat"));
    command.args(arguments);
    command
}

fn stdout(arguments: &[&str]) -> String {
    let output = command(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn stderr(arguments: &[&str]) -> String {
    let output = command(arguments).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]));
    String::from_utf8(output.stderr).unwrap()
}

fn names_in(folder: &std::path::Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let mut names: Vec<String> = entries.map(|name| name.into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn gen_writes_six_files_and_says_so() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("new/folder");
    let report = stdout(&["gen", "E4M3 < e:4, m:3, fn_nan >", "--out", folder.to_str().unwrap()]);
    let names = names_in(&folder);
    assert_eq!(
        names,
        ["cuh", "h", "hip", "json", "rs", "wgsl"].map(|extension| format!("e4m3.{extension}"))
    );
    assert!(report.contains("256 codes, and both ends of 256 rows"));
    assert!(names.iter().all(|name| report.contains(name)));

    let library = Generator::new(&"e4m3".parse().unwrap()).unwrap().source(Target::Wgsl);
    assert_eq!(fs::read_to_string(folder.join("e4m3.wgsl")).unwrap(), library);
    assert_eq!(stdout(&["gen", "e4m3", "--target", "wgsl"]), library);
}

#[test]
fn gen_writes_only_the_targets_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    stdout(&["gen", "e2m1", "--target", "js,python", "--out", folder.path().to_str().unwrap()]);
    assert_eq!(names_in(folder.path()), ["e2m1.js", "e2m1.py"]);
}

#[test]
fn gen_names_what_is_in_its_way_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("e4m3.h")).unwrap();
    let error = stderr(&["gen", "e4m3", "--out", folder.path().to_str().unwrap()]);
    assert!(error.contains("cannot write") && error.contains("e4m3.h"), "{error}");
    assert_eq!(names_in(folder.path()), ["e4m3.h"]);
    assert!(stderr(&["gen", "e4m3"]).contains("`--out DIR`"));
}

#[test]
fn a_bad_spec_gets_the_parsers_message_and_a_caret() {
    let text = "X < e:4, m:3, fn_nan, fnuz >";
    let message = text.parse::<Spec>().unwrap_err();
    for subcommand in ["gen", "table", "info"] {
        let carets = "                      ^^^^";
        assert_eq!(
            stderr(&[subcommand, text]),
            format!("error: {message}\n  {text}\n  {carets}\n")
        );
    }
}

#[test]
fn the_json_table_has_the_documented_shape() {
    let json: serde_json::Value = stdout(&["table", "e4m3", "--json"]).parse().unwrap();
    assert_eq!(json["version"], 1);
    assert_eq!(json["spec"], "E4M3 < e:4, m:3, bias:7, fn_nan, saturate, round: nearest_even >");
    assert_eq!(json["decode"][1], 989_855_744);
    assert_eq!(json["encode"][1], serde_json::json!([981_467_137, 1]));
}

#[test]
fn reports() {
    const TINY: &str = "Tiny < e:2, m:0, p3109 >";
    insta::assert_snapshot!("table", stdout(&["table", TINY]));
    insta::assert_snapshot!("table_csv", stdout(&["table", TINY, "--csv"]));
    insta::assert_snapshot!("info", stdout(&["info", "e5m2"]) + "\n" + &stdout(&["info", "ue8m0"]));
    insta::assert_snapshot!("list", stdout(&["list"]));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let mut child =
        command(&["table", "uf11"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
