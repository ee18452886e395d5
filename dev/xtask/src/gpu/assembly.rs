//! Kernels as NVIDIA's and LLVM's disassemblers print them.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

/// Each function's instructions, by its name.
pub type Assembly = BTreeMap<String, Vec<Instruction>>;

pub struct Instruction {
    /// With its modifiers, such as `LDG.E.128` or `v_add_f32_e32`.
    pub mnemonic: String,
    address: u32,
    is_conditional: bool,
    /// Where a branch of NVIDIA's goes.
    target: Option<u32>,
}

/// Reads `cuobjdump -sass`, whose lines are like `/*0fc0*/ @!P0 BRA 0x1d0 ;`.
pub fn sass(text: &str) -> Assembly {
    let hex = |digits| u32::from_str_radix(digits, 16).ok();
    let functions = text.split("Function : ").skip(1).map(|function| {
        let instructions = function.lines().filter_map(|line| {
            let (address, rest) = line.trim().strip_prefix("/*")?.split_once("*/")?;
            let mut words = rest.split_once(';')?.0.split_whitespace().peekable();
            let has_predicate = words.next_if(|word| word.starts_with('@')).is_some();
            let (mnemonic, operands) = (words.next()?.to_owned(), words.collect::<Vec<_>>());
            // `BRA.DIV` is for a warp that has diverged, which ours never do at a shuffle.
            let is_branch = mnemonic.starts_with("BRA") && mnemonic != "BRA.DIV";
            let target = operands.last().filter(|_| is_branch);
            Some(Instruction {
                address: hex(address)?,
                is_conditional: has_predicate || operands.len() > 1,
                target: target.and_then(|target| hex(target.strip_prefix("0x")?)),
                mnemonic,
            })
        });
        (function.lines().next().unwrap_or_default().trim().to_owned(), instructions.collect())
    });
    functions.collect()
}

/// Reads `llvm-objdump -d`.
pub fn amdgcn(text: &str) -> Assembly {
    let functions = text.split("\n\n").filter_map(|function| {
        let (head, body) = function.split_once(">:\n")?;
        let instructions = body.lines().filter_map(|line| {
            let mnemonic = line.split_whitespace().next()?.to_owned();
            Some(Instruction { mnemonic, address: 0, is_conditional: false, target: None })
        });
        Some((head.split_once('<')?.1.to_owned(), instructions.collect()))
    });
    functions.collect()
}

/// The shortest and the longest way once round the loop that holds the first `landmark`.
pub fn ways_round<'a>(code: &'a [Instruction], landmark: &str) -> Result<[Vec<&'a str>; 2]> {
    let inside = code.iter().find(|instruction| instruction.mnemonic.starts_with(landmark));
    let inside = inside.with_context(|| format!("no instruction is {landmark}"))?.address;
    let (first, last) = code
        .iter()
        .filter_map(|instruction| Some((instruction.target?, instruction.address)))
        .find(|&(first, last)| (first..last).contains(&inside))
        .with_context(|| format!("{landmark} is in no loop"))?;

    // From each address to the loop's end. Every other branch goes forward.
    let mut ways = BTreeMap::<u32, [Vec<&str>; 2]>::from([(last + 1, Default::default())]);
    for instruction in code.iter().rev().filter(|at| (first..=last).contains(&at.address)) {
        let Instruction { address, is_conditional, target, .. } = *instruction;
        let next = ways.values().next().filter(|_| target.is_none() || is_conditional);
        let jump = target.filter(|_| address != last).map(|target| {
            ways.get(&target).with_context(|| format!("the branch at {address:#x} leaves the loop"))
        });
        let onward: Vec<_> = next.into_iter().chain(jump.transpose()?).collect();
        let shortest = onward.iter().map(|ways| &ways[0]).min_by_key(|way| way.len());
        let longest = onward.iter().map(|ways| &ways[1]).max_by_key(|way| way.len());
        let both = [shortest, longest].map(|way| {
            way.into_iter().flatten().copied().chain([instruction.mnemonic.as_str()]).collect()
        });
        ways.insert(address, both);
    }
    ways.remove(&first).context("the loop starts at no instruction")
}
