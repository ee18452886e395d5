//! Snapshots of each library's public items and features, and of the CLI's help.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use picofloat_codegen::Predefined;
use xshell::{Shell, cmd};

use super::crates::{Crate, Workspace};
use crate::oracles;

/// Auto traits that stable code cannot name, and that come and go with the toolchain.
const UNSTABLE_TRAITS: [&str; 3] =
    ["::Freeze for", "::UnsafeUnpin for", "::StructuralPartialEq for"];

pub fn check(sh: &Shell, bless: bool) -> Result<()> {
    let workspace = Workspace::load(sh)?;
    cmd!(sh, "cargo doc --quiet --no-deps --all-features")
        .env("RUSTDOC", sh.current_dir().join("dev/xtask/src/release/rustdoc-json"))
        .env("RUSTDOCFLAGS", "-Z unstable-options --output-format json")
        .run()?;
    let mut snapshots = vec![("picofloat-cli", help(sh, &oracles::cli(sh)?)?)];
    for library in workspace.published.iter().filter(|one| one.is_library()) {
        snapshots.push((library.name(), describe(library, &workspace.target)?));
    }

    let mut changed = Vec::new();
    for (name, text) in snapshots {
        let path = format!("dev/api/{name}.txt");
        if bless {
            sh.write_file(path, text)?;
        } else if cmd!(sh, "diff -u {path} -").stdin(text).quiet().run().is_err() {
            changed.push(path);
        }
    }
    ensure!(
        changed.is_empty(),
        "{} changed. A line that is gone may break users: see docs/stability.md. \
         Record what is new with `cargo xtask release --bless`",
        changed.join(", ")
    );
    Ok(())
}

fn describe(library: &Crate, target: &Path) -> Result<String> {
    let json = target.join(format!("doc/{}.json", library.name().replace('-', "_")));
    let api = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true).build();
    let api =
        api.context("if rustdoc's JSON has changed, update public-api in dev/xtask/Cargo.toml")?;
    let items = api.items().map(ToString::to_string);
    let items = items.filter(|item| !UNSTABLE_TRAITS.iter().any(|name| item.contains(name)));
    let features = library.features().map(|(name, enables)| match name.as_str() {
        "default" => format!("default features {enables}\n"),
        _ => format!("feature {name}\n"),
    });
    Ok(features.collect::<String>() + &fold_types(items))
}

/// `minifloat!` gives every type nearly the same items. Each is listed once, with `$T` for the
/// type, under the predefined types that have it.
fn fold_types(items: impl Iterator<Item = String>) -> String {
    let ends_word = |c: char| !c.is_alphanumeric() && c != '_';
    let mut owners: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for item in items {
        let words = Vec::from_iter(item.split_inclusive(ends_word));
        let named = |word: &str| {
            let mut names = Predefined::ALL.iter().map(|known| known.name);
            names.find(|&name| name == word.trim_end_matches(ends_word))
        };
        let owner = words.iter().find_map(|word| named(word));
        let generic = words.iter().map(|&word| match named(word) {
            Some(name) if Some(name) == owner => word.replacen(name, "$T", 1),
            _ => word.into(),
        });
        owners.entry(generic.collect()).or_default().extend(owner);
    }

    let mut groups: BTreeMap<BTreeSet<&str>, String> = BTreeMap::new();
    for (item, types) in owners {
        *groups.entry(types).or_default() += &(item + "\n");
    }
    let group = |(types, items): (BTreeSet<&str>, String)| match Vec::from_iter(types).join(", ") {
        types if types.is_empty() => format!("\n{items}"),
        types => format!("\nwhere $T is {types}:\n{items}"),
    };
    groups.into_iter().map(group).collect()
}

/// The help of the command, and of each command that it lists.
fn help(sh: &Shell, cli: &Path) -> Result<String> {
    let overview = cmd!(sh, "{cli} --help").read()?;
    let listed = overview.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    let mut text = format!("{overview}\n");
    for name in names.filter(|&name| name != "help") {
        text += &format!("\n==== {name}\n{}\n", cmd!(sh, "{cli} {name} --help").read()?);
    }
    Ok(text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect())
}
