//! Holds this tree to the last release, whose API and examples are kept in `dev/released/`.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{RELEASED, snippets};

/// Faults in a snapshot that the comparison must notice: the file, some text, and its replacement.
const PLANTED: [(&str, &str, &str); 5] = [
    ("picofloat.txt", "feature rayon\n", ""),
    ("picofloat.txt", "where $T is UF10, UF11:", "where $T is UF11:"),
    ("picofloat-cli.txt", "-t, --target", "    --target"),
    ("picofloat-cli.txt", "floor, ceil", "ceil"),
    ("picofloat-cli.txt", "[default: f32]", "[default: f16]"),
];

/// The `api` part holds the snapshots in `dev/api/` to the code.
pub fn check(sh: &Shell) -> Result<()> {
    for (file, text, replacement) in PLANTED {
        let released = sh.read_file(format!("{RELEASED}/api/{file}"))?;
        let lost = broken_promises(&released, &released.replace(text, replacement));
        ensure!(!lost.is_empty(), "the loss of {text:?} from {file} went unnoticed");
    }
    for path in sh.read_dir(format!("{RELEASED}/api"))? {
        let file = path.file_name().unwrap_or_default().display();
        let lost =
            broken_promises(&sh.read_file(&path)?, &sh.read_file(format!("dev/api/{file}"))?);
        ensure!(lost.is_empty(), "{file} has lost what was released:\n{}", lost.join("\n"));
    }
    snippets::check_pages(sh, &[&format!("{RELEASED}/commands.md")])?;
    Ok(cmd!(sh, "cargo test --quiet --package picofloat-released --doc").run()?)
}

fn broken_promises(released: &str, current: &str) -> Vec<String> {
    let promises = if released.contains("\nUsage: ") { command_promises } else { library_promises };
    promises(released).difference(&promises(current)).cloned().collect()
}

/// Each item, with those that several types share spelled out for each type.
fn library_promises(snapshot: &str) -> BTreeSet<String> {
    let (mut types, mut promises) = ("", BTreeSet::new());
    for line in snapshot.lines() {
        match line.strip_prefix("where $T is ") {
            Some(list) => types = list.trim_end_matches(':'),
            None => promises.extend(types.split(", ").map(|name| line.replace("$T", name))),
        }
    }
    promises
}

/// Each command's flags, with their aliases, defaults and values. The wording of help may change.
fn command_promises(help: &str) -> BTreeSet<String> {
    let (mut command, mut promises) = ("", BTreeSet::new());
    for line in help.lines().map(str::trim) {
        if let Some(name) = line.strip_prefix("==== ") {
            command = name;
            promises.insert(name.into());
        } else if line.starts_with(['-', '<']) {
            let names = line.split([' ', ',']).filter(|word| !word.is_empty());
            let names = Vec::from_iter(names.take_while(|word| word.starts_with('-')));
            let flag = format!("{command} {}", names.last().unwrap_or(&"argument"));
            promises.extend(names.iter().map(|name| format!("{flag}: {name}")));
            for note in line.split('[').filter_map(|note| note.split_once(']')?.0.split_once(": "))
            {
                // A default of several words describes what happens, and is no value.
                let values = note.1.split(", ").filter(|value| !value.contains(' '));
                promises.extend(values.map(|value| format!("{flag}: {} {value}", note.0)));
            }
        }
    }
    promises
}
