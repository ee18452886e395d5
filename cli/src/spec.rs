//! The spec on the command line.

use anyhow::{Result, anyhow, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use picofloat_codegen::{BlockSpec, Spec, SpecError};

/// How many characters an error shows on each side of its token.
const CONTEXT: usize = 60;
/// The standard formats that the library does not predefine, because the `half` crate has them.
pub const HALVES: [(&str, &str); 2] = [("f16", "F16 < e:5, m:10 >"), ("bf16", "BF16 < e:8, m:7 >")];
pub const RULE_IS_FOR_MX: &str = "`--rule` is for the MX formats";

#[derive(Args)]
pub struct SpecArgument {
    /// A predefined name such as e4m3, or a spec in quotes such as 'Name < e:4, m:3, fn_nan >'
    spec: String,
}

impl SpecArgument {
    pub fn parse(&self) -> Result<Spec> {
        if let Ok(blocks) = self.spec.parse::<BlockSpec>() {
            bail!(
                "{blocks} is a block format, and this command takes element formats only; \
                 `picofloat info {blocks}` names its elements"
            );
        }
        parse(&self.spec)
    }
}

/// An element format or a block format.
pub enum AnySpec {
    Elements(Spec),
    Blocks(BlockSpec),
}

impl AnySpec {
    pub fn parse(text: &str) -> Result<Self> {
        if let Ok(spec) = text.parse() {
            return Ok(Self::Blocks(spec));
        }
        parse(text).map(Self::Elements).map_err(|error| {
            let names = Vec::from_iter(BlockSpec::all().map(|spec| spec.to_string())).join(", ");
            if text.contains('<') {
                error
            } else {
                anyhow!("{error}\nthe block formats are {names}")
            }
        })
    }
}

pub fn parse(text: &str) -> Result<Spec> {
    // NumPy and ml_dtypes call them `float16` and `bfloat16`.
    let short = text.to_ascii_lowercase().replace("float16", "f16");
    let half = HALVES.iter().find(|(name, _)| *name == short);
    let text = half.map_or(text, |(_, spec)| spec);
    text.parse().map_err(|error| anyhow!("{error}\n{}", underline(text, &error)))
}

/// Parses an argument that is the word for one of `all`.
pub fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    word: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(word))
        .try_map(move |given| all.iter().copied().find(|&one| word(one) == given).ok_or("unknown"))
}

/// The spec on one line, with carets under the faulty token.
fn underline(text: &str, error: &SpecError) -> String {
    let span = error.span();
    let before = text[..span.start].chars().count();
    let (skipped, length) = (before.saturating_sub(CONTEXT), text[span].chars().count());
    let carets = "^".repeat(length.clamp(1, CONTEXT));
    let shown = text.chars().skip(skipped).take(2 * CONTEXT);
    let line: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("  {line}\n  {}{carets}", " ".repeat(before - skipped))
}
