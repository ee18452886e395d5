//! Bad files and arguments get a message, and change nothing.

use safetensors::Dtype;

use crate::{Folder, npy, safetensors, words};

fn with_header(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let files = [
        ("in.safetensors", safetensors(&[("w", Dtype::F32, &[2], &[0; 8])])),
        ("in.npy", npy("'<f4'", "2,", &[0; 8])),
    ];
    for (name, bytes) in files {
        for length in (6..bytes.len()).rev().step_by(5) {
            let folder = Folder::with(name, &bytes[..length]);
            folder.write("out.bin", "old");
            let error = folder.fail(&["encode", "e4m3", name, "-o", "out.bin"]);
            assert!(error.contains("truncated"), "{length}: {error}");
            assert_eq!(folder.text("out.bin"), "old");
        }
    }
}

#[test]
fn headers_are_not_trusted() {
    let huge = r#"{"w":{"dtype":"F32","shape":[1000000000000],"data_offsets":[0,4000000000000]}}"#;
    let ours = |manifest: &str| {
        let header = serde_json::json!({
            "__metadata__": { "picofloat": manifest },
            "w": { "dtype": "U8", "shape": [1], "data_offsets": [0, 1] },
        });
        with_header(&header.to_string(), &[0])
    };
    let misfit = safetensors(&[
        ("w", Dtype::F8_E4M3, &[2, 2], &[0; 4]),
        ("w_scale", Dtype::F16, &[3], &[0; 6]),
    ]);
    let safetensors = [
        (u64::MAX.to_le_bytes().into(), "claims 18446744073709551615 bytes, but 0 follow"),
        (with_header(huge, &[]), "its header claims 4000000000086 bytes"),
        (with_header("{}", &[0]), "accounts for only 10"),
        (with_header("{", &[]), "its header is damaged"),
        (b"version https://git-lfs".into(), "Git LFS pointer"),
        (ours(r#"{"version":2}"#), "has version 2"),
        (
            ours(r#"{"version":1,"spec":"e4m3","tensors":[{"name":"w","shape":[9]}]}"#),
            "needs 9 bytes",
        ),
        (
            ours(r#"{"version":1,"spec":"mxfp4","tensors":[{"name":"w","shape":[2]}]}"#),
            "needs 1 scales",
        ),
        (misfit, "the scales \"w_scale\", of shape [3], do not fit"),
    ];
    let npy = [
        (npy("'<f4'", "1000000000000,", &[]), "it is truncated"),
        (npy("'<f4'", "0, 4000000000, 4000000000, 4000000000", &[]), "more than any file holds"),
        (b"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF".into(), "the limit is 10000"),
        (npy("[('a', '<f4')]", "0,", &[]), "structured array"),
        (npy("'<c8'", "0,", &[]), "it holds '<c8'"),
        (npy("'|O'", "0,", &[]), "it holds '|O'"),
        (npy("'<f4'", "0x100000000, 0x100000000", &[]), "its shape is damaged"),
        (b"PK".into(), "not an npy file"),
    ];
    for (name, cases) in [("in.safetensors", &safetensors[..]), ("in.npy", &npy)] {
        for (bytes, message) in cases {
            let error = Folder::with(name, bytes).fail(&["encode", "e4m3", name, "-o", "out.bin"]);
            assert!(error.contains(message), "{message}: {error}");
        }
    }
}

#[test]
fn a_header_may_be_as_long_as_safetensors_allows() {
    let tensor = r#"{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}"#;
    let folder =
        Folder::with("in.safetensors", with_header(&(" ".repeat(5 << 20) + tensor), &[0; 4]));
    let encode = words("encode e4m3 in.safetensors -o out.bin");
    folder.run(&encode);

    folder.write("in.safetensors", 100_000_001_u64.to_le_bytes());
    let file = std::fs::File::options().write(true).open(folder.0.path().join("in.safetensors"));
    file.unwrap().set_len(8 + 100_000_001).unwrap();
    assert!(folder.fail(&encode).contains("the limit is 100000000"));
}

#[test]
fn requests_that_would_lose_something() {
    let tensors: [(_, _, &[usize], &[u8]); 4] = [
        ("a", Dtype::F16, &[2], &[0; 4]),
        ("none", Dtype::F16, &[0], &[]),
        ("ids", Dtype::U8, &[1], &[0]),
        ("coded", Dtype::F8_E5M2, &[1], &[0]),
    ];
    let folder = Folder::with("in.safetensors", safetensors(&tensors));
    folder.write("in.bin", [0x11, 0x01]);
    folder.write("big.npy", npy("'|u1'", "5000000,", &vec![0; 5_000_000]));
    folder.write("in.csv", "a,b\n0.1,2\n");
    folder.write("out.h", "old");
    for (line, message) in [
        ("encode e4m3 in.safetensors -o out.bin", "only safetensors can hold \"ids\""),
        (
            "encode e4m3 in.safetensors --tensor a --tensor none -o out.bin",
            "raw bytes hold one tensor",
        ),
        ("encode e4m3 in.safetensors --tensor a --tensor none -o out.h", "at least one value"),
        ("encode e4m3 in.safetensors --tensor b -o out.bin", "no tensor \"b\", only"),
        ("encode e4m3 in.safetensors --keep b -o out.safetensors", "matches no tensor"),
        ("encode e4m3 in.safetensors --keep coded -o out.safetensors", "already encoded"),
        ("encode e4m3 in.safetensors -o out.npy", "must end in .safetensors, .bin"),
        ("encode e4m3 in.safetensors -o no/out.safetensors", "cannot write no/out.safetensors"),
        ("encode e4m3 absent.csv -o out.bin", "cannot read absent.csv"),
        ("encode e4m3 big.npy -o out.h", "the limit is 4194304"),
        ("encode mxfp5 in.safetensors -o out.bin", "the block formats are mxfp8_e4m3"),
        ("encode mxfp4 in.safetensors --scale 2 -o out.bin", "`--scale` is for element formats"),
        ("encode nvfp4 in.safetensors --rule even -o out.bin", "nvfp4 cannot take `--rule even`"),
        ("decode in.safetensors -o out.csv", "only safetensors can hold \"ids\""),
        ("decode in.safetensors --tensor a --tensor coded -o out.csv", "columns of one length"),
        ("decode in.safetensors --tensor a --tensor coded -o out.npy", "npy holds one tensor"),
        ("encode e4m3 in.safetensors -o ./in.safetensors", "it is the input"),
        ("decode in.safetensors -o in.safetensors", "it is the input"),
        ("encode e4m3 in.csv --keep a -o out.safetensors", "`--keep` is for safetensors"),
        ("encode e4m3 in.csv --prefix day -o out.safetensors", "`--prefix` is for arrays"),
        ("encode e4m3 in.csv -o out.raw", "must end in"),
        ("encode e4m3 big.npy --header 1 -o out.bin", "are for CSV"),
        ("decode big.npy -o out.csv", "which `encode` takes"),
        ("decode in.csv --format e4m3 -o out.csv", "which `encode` takes"),
        ("table mxfp4", "element formats only"),
        ("decode in.bin -o out.csv", "give `--format`"),
        ("decode in.bin --format e2m1 -o out.csv", "`--shape 4` or `--shape 3`"),
        ("decode in.bin --format tf32 -o out.csv", "needs 0 bytes, but it has 2"),
        ("decode in.bin --format e4m3 --shape 3 -o out.csv", "needs 3 bytes, but it has 2"),
        ("decode in.bin --format mxfp4 -o out.csv", "need `--shape`"),
    ] {
        let error = folder.fail(&words(line));
        assert!(error.contains(message), "{line}: {error}");
    }
    assert_eq!(folder.text("out.h"), "old");
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_mode_unless_it_is_the_input() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with("in.csv", "1.5");
    let path = |name| folder.0.path().join(name);
    folder.write("real.bin", "old");
    set_permissions(path("real.bin"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.bin", path("link.bin")).unwrap();
    folder.run(&words("encode e4m3 in.csv -o link.bin"));
    assert_eq!(folder.read("real.bin"), [0x3C]);
    assert_eq!(path("real.bin").metadata().unwrap().permissions().mode() & 0o777, 0o640);

    symlink("in.csv", path("link.svg")).unwrap();
    assert!(folder.fail(&words("fit in.csv --bits 2 --svg link.svg")).contains("it is the input"));
}
