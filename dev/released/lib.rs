//! Runs the last release's Rust examples as doctests.

// One of them names a link section as ELF does.
#[cfg(all(doctest, target_os = "linux"))]
#[doc = include_str!("rust.md")]
struct Examples;
