//! Holds a conversion to cases that the host took from the golden table.

// The probes are reached by their symbols alone.
use probes as _;

/// The cases of one kind for one spec: arrays of `N` words.
#[macro_export]
macro_rules! cases {
    ($name:ident, $kind:literal) => {
        $crate::golden::words(include_bytes!(concat!(
            env!("CASES"),
            "/",
            stringify!($name),
            ".",
            $kind
        )))
    };
}

/// The names and addresses of one function of a spec: from `minifloat!`, then from generated C.
#[macro_export]
macro_rules! probes {
    ($name:ident, $function:ident($($argument:ty),*) -> $result:ty) => {
        [
            $crate::probes!("", $name, $function($($argument),*) -> $result),
            $crate::probes!("c_", $name, $function($($argument),*) -> $result),
        ]
    };
    ($prefix:literal, $name:ident, $function:ident($($argument:ty),*) -> $result:ty) => {{
        unsafe extern "C" {
            #[link_name = concat!($prefix, stringify!($name), "_", stringify!($function))]
            safe fn probe($(_: $argument),*) -> $result;
        }
        let name = concat!($prefix, stringify!($name), "_", stringify!($function));
        (name, probe as extern "C" fn($($argument),*) -> $result)
    }};
}

/// Reads little-endian words, `N` at a time.
pub fn words<const N: usize>(bytes: &[u8]) -> impl Iterator<Item = [u32; N]> + Clone {
    let (cases, _) = bytes.as_chunks::<4>().0.as_chunks::<N>();
    cases.iter().map(|case| case.map(u32::from_le_bytes))
}

/// Tries the first and the last input of each row.
pub fn check_encoder(
    name: &str,
    rows: impl Iterator<Item = [u32; 3]>,
    encode: &dyn Fn(f32) -> u32,
) {
    let ends = rows.flat_map(|[first, last, code]| [([first], code), ([last], code)]);
    check(name, ends, &|[bits]| encode(f32::from_bits(bits)));
}

/// Panics unless there are cases, and `convert` gives each one's expected result.
#[inline(never)]
pub fn check<const N: usize>(
    name: &str,
    cases: impl Iterator<Item = ([u32; N], u32)>,
    convert: &dyn Fn([u32; N]) -> u32,
) {
    let mut count = 0;
    for (input, expected) in cases {
        let actual = convert(input);
        defmt::assert!(
            actual == expected,
            "{=str} of {:#x} is {=u32:#x}, not {=u32:#x}",
            name,
            input,
            actual,
            expected
        );
        count += 1;
    }
    defmt::assert!(count > 0, "{=str} has no cases", name);
    defmt::info!("{=str}: {=u32} cases", name, count);
}
