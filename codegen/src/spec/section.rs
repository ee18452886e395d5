//! The link sections that cannot hold a table.
//!
//! Linkers and start-up code act on a section's name. Under these names a table's bytes would be
//! run, obeyed or never loaded, and safe code would have undefined behaviour.

/// What toolchains do with a section whose name starts with one of these words.
const RESERVED: &[(&str, &[&str])] = &[
    (
        "is run as code at start-up or exit",
        &["CRT", "ctors", "dtors", "fini", "init", "iplt", "jcr", "plt", "preinit", "trap"],
    ),
    ("holds interrupt vectors", &["isr", "vector", "vectors"]),
    ("is copied for each thread", &["tcommon", "tdata", "tls"]),
    (
        "is not loaded with the program",
        &[
            "comment", "debug", "defmt", "discard", "heap", "scommon", "stab", "stabstr", "stack",
            "zdebug",
        ],
    ),
    (
        "is read by the linker, the loader or the unwinder",
        &[
            "ARM",
            "dynamic",
            "dynstr",
            "dynsym",
            "eh",
            "exception",
            "gcc",
            "gnu",
            "got",
            "hash",
            "igot",
            "interp",
            "llvm",
            "note",
            "rel",
            "rela",
            "relr",
            "sframe",
            "strtab",
            "symtab",
        ],
    ),
];

/// Linker scripts put these anywhere in a name, as in `.sbss` and `.rtc_noinit`.
const UNINITIALISED: &[&str] = &["bss", "no_init", "noinit", "noload", "uninit"];

/// Why no table can go in the section, if that is so.
pub fn conflict(name: &str) -> Option<&'static str> {
    if UNINITIALISED.iter().any(|part| name.to_ascii_lowercase().contains(part)) {
        return Some("is zeroed or left uninitialised");
    }
    let first_word = name.strip_prefix('.')?.split(|c: char| !c.is_ascii_alphabetic()).next()?;
    RESERVED.iter().find(|(_, words)| words.contains(&first_word)).map(|&(reason, _)| reason)
}

/// The error that generated source must raise on AVR, where plain loads cannot reach flash.
pub fn avr_refusal(name: &str) -> Option<&'static str> {
    let is_in_ram = name.starts_with(".rodata") || name.starts_with(".data");
    (!is_in_ram).then_some(
        "on AVR a table is read from RAM, so `section:` must start with .rodata or .data; \
         `encoder: compact, decoder: compact` needs no table",
    )
}
