//! A type's operations as plain pointers, so that each check is compiled once, and operands for them.
//! The MPFR check in `dev/oracles/arithmetic` shares this file.

use fastrand::Rng;
use minifloat_tables::reference;
use picofloat::{Format, Minifloat, Policy};

/// Three codes. An operation ignores those that it has no use for.
pub type Operands = [u32; 3];

pub struct Operation {
    pub name: &'static str,
    pub arity: usize,
    pub run: fn(Operands) -> u32,
}

/// Lists operations on the type `T`, each as `name(operands) = result;`.
macro_rules! operations {
    ($($name:ident($($operand:ident),+) = $result:expr;)*) => {
        vec![$($crate::subject::Operation {
            name: stringify!($name),
            arity: [$(stringify!($operand)),+].len(),
            run: |codes| {
                let [$($operand,)+ ..] = codes.map($crate::subject::from_code::<T>);
                $result.to_bits().into()
            },
        }),*]
    };
}

pub fn from_code<T: Minifloat>(code: u32) -> T {
    T::from_bits(minifloat_tables::stream::truncate(code))
}

pub struct Subject {
    pub format: Format,
    pub policy: Policy,
    pub operations: Vec<Operation>,
}

impl Subject {
    /// With every operation that rounds an exact result.
    pub fn of<T: Minifloat>() -> Self {
        let operations = operations! {
            add(a, b) = a + b;
            sub(a, b) = a - b;
            mul(a, b) = a * b;
            div(a, b) = a / b;
            rem(a, b) = a % b;
            mod_floor(a, b) = a.mod_floor(b);
            mul_add(a, b, c) = a.mul_add(b, c);
            sqrt(a) = a.sqrt();
            recip(a) = a.recip();
            floor(a) = a.floor();
            ceil(a) = a.ceil();
            trunc(a) = a.trunc();
            round(a) = a.round();
            round_ties_even(a) = a.round_ties_even();
            fract(a) = a.fract();
        };
        Self { format: T::FORMAT, policy: T::POLICY, operations }
    }

    pub fn value(&self, code: u32) -> f64 {
        minifloat_tables::binary32::widen(f32::from_bits(reference::decode(self.format, code)))
    }

    /// The code of a result that is exact, or rounded to odd.
    pub fn encode(&self, result: f64) -> u32 {
        let result = if result.is_nan() { f64::from_bits(0x7FF8 << 48) } else { result };
        reference::encode_f64(self.format, self.policy, result)
    }

    /// Every choice of `arity` codes if there are at most `limit`, and otherwise `samples` of them.
    pub fn operands(&self, arity: usize, limit: u64, samples: usize) -> Vec<Operands> {
        let (bits, mask) = (self.format.bits(), self.format.code_mask());
        let count = 1_u64 << (bits * arity as u32);
        if count <= limit {
            let codes = |index: u64| [0, 1, 2].map(|place| (index >> (place * bits)) as u32 & mask);
            return (0..count).map(codes).collect();
        }
        let mut rng = Rng::with_seed(754);
        let sample = |_| {
            let a = self.code_near(rng.u32(..), &mut rng);
            let b = self.code_near(a, &mut rng);
            [a, b, self.code_near(self.encode(self.value(a) * self.value(b)), &mut rng)]
        };
        (0..samples).map(sample).collect()
    }

    /// A code of either sign: an edge of the format, or at any distance from `code`, often a short one.
    pub fn code_near(&self, code: u32, rng: &mut Rng) -> u32 {
        let format = self.format;
        let (start, reach) = match rng.u8(..16) {
            0 => (0, 1),
            1 => (format.max_code(), 2),
            _ => (code, 1 << rng.u32(..=format.bits())),
        };
        let sign = if rng.bool() { format.sign_mask() } else { 0 };
        (start.wrapping_add_signed(rng.i32(-reach..=reach)) ^ sign) & format.code_mask()
    }
}
