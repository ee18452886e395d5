//! The fenced blocks of a Markdown page.

use anyhow::{Result, bail};

pub struct Block {
    /// The line of the opening fence, from 1.
    pub line: usize,
    /// The fence's first word; `rust` if it has none, as for rustdoc.
    pub language: String,
    /// The fence's other words.
    pub marks: Vec<String>,
    pub text: String,
}

pub fn blocks(page: &str) -> Result<Vec<Block>> {
    let (mut lines, mut blocks) = ((1..).zip(page.lines()), Vec::new());
    while let Some((line, opening)) = lines.next() {
        let Some(fence) = ["```", "~~~"].into_iter().find(|f| opening.trim().starts_with(f)) else {
            continue;
        };
        let (indent, info) = opening.split_once(fence).unwrap_or_default();
        let mut words = info.split([' ', ',']).filter(|word| !word.is_empty()).map(String::from);
        let language = words.next().unwrap_or("rust".into());
        let mut text = String::new();
        loop {
            match lines.next() {
                Some((_, closing)) if closing.trim() == fence => break,
                Some((_, code)) => text.extend([code.strip_prefix(indent).unwrap_or(code), "\n"]),
                None => bail!("the fence on line {line} is never closed"),
            }
        }
        blocks.push(Block { line, language, marks: words.collect(), text });
    }
    Ok(blocks)
}
