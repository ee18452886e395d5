//! Where input comes from, and what an interrupted command leaves. `dev/oracles/files` has npz.

use std::io::Write;
use std::process::Stdio;

use safetensors::Dtype;

use crate::{Folder, bytes_of, npy, safetensors, words};

/// The codes of 0.5 and -2 in E4M3.
const CODES: [u8; 2] = [0x30, 0xC0];

fn pipe(folder: &Folder, line: &str, bytes: &[u8]) {
    let mut command = folder.command(&words(line));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(bytes).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn standard_input_is_known_by_its_first_bytes() {
    let floats = bytes_of(&[0.5, -2.0]);
    let tensor = safetensors(&[("w", Dtype::F32, &[2], &floats)]);
    for bytes in [b"v\n0.5\n-2\n".to_vec(), npy("'<f4'", "2,", &floats), tensor] {
        let folder = Folder::new();
        pipe(&folder, "encode e4m3 - -o out.bin", &bytes);
        assert_eq!(folder.read("out.bin"), CODES);
    }
    let folder = Folder::new();
    pipe(&folder, "decode - --format e4m3 -o out.csv", &CODES);
    assert_eq!(folder.text("out.csv"), "stdin\n0.5\n-2.0\n");
    pipe(&folder, "decode - -o out.csv", &safetensors(&[("w", Dtype::F8_E4M3, &[2], &CODES)]));
    assert_eq!(folder.text("out.csv"), "w\n0.5\n-2.0\n");
}

#[test]
fn dat_and_log_are_text_to_encode_and_raw_bytes_to_decode() {
    for name in ["in.dat", "in.LOG"] {
        let folder = Folder::with(name, "0.5\n-2\n");
        folder.run(&["encode", "e4m3", name, "-o", "out.bin"]);
        assert_eq!(folder.read("out.bin"), CODES);
        folder.write(name, CODES);
        folder.run(&["decode", name, "--format", "e4m3", "-o", "out.csv"]);
        assert_eq!(folder.text("out.csv"), "in\n0.5\n-2.0\n");
    }
}

#[test]
fn an_ml_dtypes_array_needs_its_format() {
    for (descr, format, bytes) in [
        ("'<V2'", "bfloat16", &[0x00, 0x3F, 0x00, 0xC0][..]),
        ("'<f1'", "float8_e5m2", &[0x38, 0xC0]),
        ("'|V1'", "e2m1", &[0x1, 0xC]),
    ] {
        let folder = Folder::with("in.npy", npy(descr, "2,", bytes));
        let error = folder.fail(&words("encode e4m3 in.npy -o out.bin"));
        assert!(error.contains("ml_dtypes") && error.contains("`--format "), "{error}");
        folder.run(&["encode", "e4m3", "in.npy", "--format", format, "-o", "out.bin"]);
        assert_eq!(folder.read("out.bin"), CODES);
        folder.run(&["decode", "in.npy", "--format", format, "-o", "out.csv"]);
        assert_eq!(folder.text("out.csv"), "in\n0.5\n-2.0\n");
    }
    for (descr, format, message) in [
        ("'<V1'", "bf16", "have 8 bits, but `--format` has 16"),
        ("'<V1'", "e2m1", "0x30 is not a code of 4 bits"),
        ("'|i1'", "e4m3", "this file says what it holds"),
    ] {
        let folder = Folder::with("in.npy", npy(descr, "2,", &CODES));
        let error = folder.fail(&["encode", "e4m3", "in.npy", "--format", format, "-o", "out.bin"]);
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn every_f16_is_read_as_the_half_crate_widens_it() {
    let halves = Vec::from_iter((0..=u16::MAX).flat_map(u16::to_le_bytes));
    let tensors: [(_, _, &[usize], &[u8]); 2] =
        [("all", Dtype::F16, &[1 << 16], &halves), ("w", Dtype::F8_E4M3, &[2], &CODES)];
    let folder = Folder::with("in.safetensors", safetensors(&tensors));
    folder.run(&words("decode in.safetensors -o out.safetensors"));
    let expected = Vec::from_iter((0..=u16::MAX).map(|bits| half::f16::from_bits(bits).to_f32()));
    assert!(folder.tensor("out.safetensors", "all").1 == bytes_of(&expected));
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_command_and_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;

    for (signal, number) in [("-INT", 2), ("-TERM", 15)] {
        // Printing so many values takes seconds.
        let folder = Folder::with("in.bin", vec![0x39; 1 << 25]);
        folder.write("out.csv", "old");
        let line = words("decode in.bin --format e4m3 -o out.csv");
        let mut child = folder.command(&line).spawn().unwrap();
        while folder.count() < 3 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        let kill = format!("kill {signal} {}", child.id());
        std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!((folder.count(), folder.text("out.csv")), (2, "old".into()));
    }
}
