//! The flags and reports for a model's folder. `files/tests/checkpoints` covers what is written.

use safetensors::Dtype;

use crate::{Folder, bytes_of, safetensors, words};

fn model() -> Folder {
    let values = bytes_of(&Vec::from_iter((0..128).map(|index| index as f32 / 7.0 - 9.0)));
    let names =
        ["layers.0.q_proj.weight", "layers.0.o_proj.weight", "lm_head.weight", "embed.weight"];
    let mut tensors =
        Vec::from_iter(names.map(|name| (name, Dtype::F32, &[4, 32][..], &values[..])));
    tensors.extend(
        ["norm.weight", "layers.0.q_proj.bias"]
            .map(|name| (name, Dtype::F32, &[128][..], &values[..])),
    );
    let folder = Folder::new();
    std::fs::create_dir(folder.0.path().join("model-1.7B")).unwrap();
    folder.write("model-1.7B/model.safetensors", safetensors(&tensors));
    folder.write("model-1.7B/config.json", "{}");
    folder
}

#[test]
fn reports() {
    let folder = model();
    let lines = [
        "encode nvfp4 model-1.7B -o small-1.7B",
        "info small-1.7B",
        "decode small-1.7B -o plain/ --dtype bf16",
        "encode mxfp4 plain -o mx --layout modelopt --include lm_head --keep o_proj",
    ];
    let shown = lines.map(|line| format!("$ picofloat {line}\n{}", folder.run(&words(line))));
    insta::assert_snapshot!(shown.join("\n"));
    assert_eq!(folder.json(&words("fit small-1.7B --bits 4"))["data"]["values"], 6 * 128);
    assert_eq!(folder.json(&words("info mx"))["layouts"][0], "modelopt");
}

#[test]
fn a_folder_written_to_a_file_is_as_its_file_would_be() {
    let folder = model();
    folder.run(&words("encode nvfp4 model-1.7B -o a.safetensors"));
    folder.run(&words("encode nvfp4 model-1.7B/model.safetensors -o b.safetensors"));
    assert_eq!(folder.read("a.safetensors"), folder.read("b.safetensors"));
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_no_folder() {
    use std::os::unix::process::ExitStatusExt;

    let (folder, bytes) = (model(), 1_u64 << 32);
    let tensor = serde_json::json!({ "dtype": "BF16", "shape": [1 << 16, 1 << 15], "data_offsets": [0, bytes] });
    let header = serde_json::json!({ "a.weight": tensor }).to_string();
    let (name, length) = ("model-1.7B/model.safetensors", header.len() as u64);
    folder.write(name, [&length.to_le_bytes(), header.as_bytes()].concat());
    // So many zeros take seconds to encode, and no room on the disk.
    let file = std::fs::File::options().write(true).open(folder.0.path().join(name));
    file.unwrap().set_len(8 + length + bytes).unwrap();

    let mut child = folder.command(&words("encode mxfp4 model-1.7B -o out")).spawn().unwrap();
    while folder.count() < 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    let kill = format!("kill -INT {}", child.id());
    std::process::Command::new("sh").args(["-c", &kill]).status().unwrap();
    assert_eq!((child.wait().unwrap().signal(), folder.count()), (Some(2), 1));
}

#[test]
fn flags_that_do_not_suit_the_output() {
    let folder = model();
    for (line, message) in [
        ("encode nvfp4 model-1.7B -o a.safetensors --layout modelopt", "written to a folder"),
        ("encode nvfp4 model-1.7B -o a.safetensors --include head", "written to a folder"),
        ("encode nvfp4 model-1.7B/model.safetensors -o out", "only a model's folder"),
        ("encode nvfp4 model-1.7B -o out --tensor norm.weight", "would drop the rest"),
        ("encode nvfp4 model-1.7B -o model-1.7B/", "it is the input"),
        ("encode nvfp4 model-1.7B -o no/out", "cannot write no/out"),
        ("decode model-1.7B -o out", "is encoded in a known layout"),
        ("info absent", "nor is there a file or folder"),
        ("info absent.safetensors", "cannot read absent.safetensors"),
        ("info model-1.7B/config.json", "not a model's folder"),
    ] {
        let error = folder.fail(&words(line));
        assert!(error.contains(message), "{line}: {error}");
    }
}
