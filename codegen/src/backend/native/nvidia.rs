//! PTX's `cvt`, which takes a pair, puts its first operand high, and always saturates.

use minifloat_tables::{Format, Rounding, Specials};

use super::{Instructions, by_pairs, layout};
use crate::unit::Unit;

const TOOLKIT: &str = "__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__";

pub fn instructions(unit: &Unit) -> Vec<Instructions> {
    let name = match layout(unit.format) {
        Some((4, 3, 7, Specials::FnNan)) => "e4m3",
        Some((5, 2, 15, Specials::Ieee)) => "e5m2",
        Some((2, 3, 1, Specials::Finite)) => "e2m3",
        Some((3, 2, 3, Specials::Finite)) => "e3m2",
        Some((2, 1, 1, Specials::Finite)) => "e2m1",
        _ => return powers_of_two(unit).into_iter().collect(),
    };
    let is_nearest = unit.policy.rounding() == Rounding::NearestEven;
    let guard = match unit.bits() {
        8 => format!("__CUDA_ARCH__ >= 890 && {TOOLKIT} >= 1201"),
        _ => blackwell(),
    };
    let narrow = is_nearest.then(|| narrow(unit, "rn", name));
    vec![Instructions::of_pairs(unit, guard, narrow, Some(widen(unit, name)))]
}

/// UE8M0 decodes by a shift, which no instruction beats.
fn powers_of_two(unit: &Unit) -> Option<Instructions> {
    let ue8m0 = Format::builder(8, 0).unsigned().specials(Specials::FnNan).no_zero().build();
    let rounding = match unit.policy.rounding() {
        _ if ue8m0 != Ok(unit.format) || unit.block.is_some() => return None,
        Rounding::Up => "rp",
        Rounding::Down | Rounding::TowardZero => "rz",
        _ => return None,
    };
    Some(Instructions::of_pairs(unit, blackwell(), Some(narrow(unit, rounding, "ue8m0")), None))
}

/// The `a` and `f` targets from sm_100 to sm_121. Later families promise nothing.
fn blackwell() -> String {
    format!(
        "__CUDA_ARCH_FAMILY_SPECIFIC__ >= 1000 && __CUDA_ARCH_FAMILY_SPECIFIC__ < 1300 && \\\n    \
         {TOOLKIT} >= 1209"
    )
}

fn narrow(unit: &Unit, rounding: &str, name: &str) -> String {
    let cvt = format!("cvt.{rounding}.satfinite.{name}x2.f32");
    let ptx = match unit.bits() {
        // Inline PTX has no constraint for a byte.
        4 => format!("{{ .reg .b8 byte; {cvt} byte, %2, %1; cvt.u16.u8 %0, byte; }}"),
        _ => format!("{cvt} %0, %2, %1;"),
    };
    let statements = [
        "unsigned short pair;",
        &format!(r#"asm("{ptx}""#),
        r#"    : "=h"(pair) : "f"(low), "f"(high));"#,
    ];
    by_pairs(unit, "narrow_pairs", "", &statements)
}

fn widen(unit: &Unit, name: &str) -> String {
    let (byte, source) = match unit.bits() {
        4 => (" .reg .b8 byte; cvt.u8.u16 byte, %2;", "byte"),
        _ => ("", "%2"),
    };
    let statements = [
        "float low, high;",
        &format!(r#"asm("{{ .reg .b32 both; .reg .b16 first, second;{byte}""#),
        &format!(r#"    "cvt.rn.f16x2.{name}x2 both, {source}; mov.b32 {{first, second}}, both;""#),
        r#"    "cvt.f32.f16 %0, first; cvt.f32.f16 %1, second; }""#,
        r#"    : "=f"(low), "=f"(high) : "h"((unsigned short)pair));"#,
    ];
    by_pairs(unit, "widen_pairs", "", &statements)
}
