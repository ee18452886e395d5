//! The text of an expression.

use crate::ir::{Bounds, Op};

#[derive(Clone)]
pub struct Code {
    pub text: String,
    /// Of its value, where the printer hands it to a language as an operand.
    pub bounds: Bounds,
    precedence: Precedence,
}

/// Only arithmetic relies on it: WGSL forbids most else, and C compilers warn of it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Lowest,
    Sum,
    Product,
    Prefix,
    Atom,
}

impl Code {
    pub fn atom(text: String) -> Self {
        Self { text, bounds: Bounds::ANY, precedence: Precedence::Atom }
    }

    pub fn compound(text: String) -> Self {
        Self { precedence: Precedence::Lowest, ..Self::atom(text) }
    }

    pub fn prefix(symbol: &str, value: &Self) -> Self {
        Self { precedence: Precedence::Prefix, ..Self::atom(format!("{symbol}{}", value.nested())) }
    }

    pub fn call<'c>(name: &str, arguments: impl IntoIterator<Item = &'c Self>) -> Self {
        let arguments: Vec<_> = arguments.into_iter().map(|code| code.text.as_str()).collect();
        Self::atom(format!("{name}({})", arguments.join(", ")))
    }

    pub fn infix(a: &Self, symbol: &str, b: &Self) -> Self {
        let (precedence, least) = match symbol {
            "+" | "-" => (Precedence::Sum, [Precedence::Sum, Precedence::Product]),
            "*" => (Precedence::Product, [Precedence::Prefix; 2]),
            _ => (Precedence::Lowest, [Precedence::Prefix; 2]),
        };
        let text = format!("{} {symbol} {}", a.at_least(least[0]), b.at_least(least[1]));
        Self { precedence, ..Self::atom(text) }
    }

    /// `op` with the operator that the languages share, where they have one.
    pub fn operator(op: Op, a: &Self, b: &Self) -> Self {
        let symbol = match op {
            Op::Add => "+",
            Op::Sub => "-",
            Op::Mul => "*",
            Op::Div => "/",
            Op::And => "&",
            Op::Or => "|",
            Op::Xor => "^",
            Op::Shl => "<<",
            Op::Shr | Op::Sar => ">>",
            Op::Min | Op::Max | Op::Less | Op::FloatAdd => {
                unreachable!("{op:?} has no shared operator")
            }
        };
        Self::infix(a, symbol, b)
    }

    /// `op` in a script, whose integers wrap only by a `suffix`. The result's serves its operands too.
    pub fn wrapping(op: Op, a: &Self, b: &Self, suffix: &str) -> Self {
        if Bounds::stays_small(op, a.bounds, b.bounds) {
            return Self::operator(op, a, b);
        }
        let bare = |code: &Self| {
            code.text.strip_suffix(suffix).map_or(code.clone(), |text| Self::atom(text.into()))
        };
        let result = match op {
            Op::Add | Op::Sub => Self::operator(op, &bare(a), &bare(b)),
            Op::Shl => Self::operator(op, &bare(a), b),
            _ => Self::operator(op, a, b),
        };
        Self::compound(result.nested() + suffix)
    }

    /// In brackets, unless it binds as tightly as a prefix.
    pub fn operand(&self) -> String {
        self.at_least(Precedence::Prefix)
    }

    /// In brackets, unless it binds as tightly as a name.
    pub fn nested(&self) -> String {
        self.at_least(Precedence::Atom)
    }

    fn at_least(&self, precedence: Precedence) -> String {
        if self.precedence >= precedence { self.text.clone() } else { format!("({})", self.text) }
    }
}
