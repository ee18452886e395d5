//! Decoding by a table of every code's bf16, where the CPU can look 256 entries up at once.

use super::{Decoder, Form, Nibbles};
use crate::arch::codes::{narrow, read_bytes, widen_to_top};
use crate::arch::{Cpu, Kernel, Level, Vector};

const CODES: usize = 256;

/// Every byte, once.
const BYTES: [u8; CODES] = {
    let (mut bytes, mut byte) = ([0; CODES], 0);
    while byte < CODES {
        bytes[byte] = byte as u8;
        byte += 1;
    }
    bytes
};

#[derive(Clone, Copy)]
pub struct Table {
    pub form: Form,
    /// For a half table, the bit that is copied from a code to its high byte.
    sign: u32,
    /// The low and the high bytes.
    planes: [[u8; CODES]; 2],
}

impl Table {
    /// Making a table takes as long as it saves on about this many values.
    const WORTH_MAKING: usize = 2048;

    /// The table of a format, if it would speed up `len` values.
    #[inline(always)]
    pub fn new(cpu: Cpu, nibbles: &Nibbles, len: usize) -> Option<Self> {
        (cpu.has_long_tables() && len >= Self::WORTH_MAKING).then(|| {
            let (form, sign) = nibbles
                .sign_beyond_half_table()
                .map_or((Form::FullTable, 0), |sign| (Form::HalfTable, sign));
            Self { form, sign, planes: cpu.run(Tabulate(nibbles)) }
        })
    }
}

struct Tabulate<'a>(&'a Nibbles);

impl Kernel for Tabulate<'_> {
    type Output = [[u8; CODES]; 2];

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let mut planes = [[0; CODES]; 2];
        for at in (0..CODES).step_by(V::BYTES) {
            let values = self.0.values::<V>(&BYTES[at..], 8);
            each!(2, |plane| {
                let bytes = each!(4, |i| values[i].shl::<32>(8 - 8 * plane as u32).shr::<32>(24));
                narrow::<V, 8>(bytes, false)[0].in_order::<8>().store(&mut planes[plane][at..]);
            });
        }
        planes
    }
}

impl Decoder for Table {
    const GIVES_BF16S: bool = true;
    const BEST_AVX512: Level = Level::Avx512Vbmi;

    #[inline(always)]
    fn form(&self) -> Form {
        self.form
    }

    #[inline(always)]
    fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    #[inline(always)]
    fn values<V: Vector>(&self, stream: &[u8], width: u32) -> [V; 4] {
        assert!(V::BYTE_TABLE == CODES);
        let codes = read_bytes::<V>(stream, width);
        if self.form == Form::FullTable {
            return widen_to_top(codes.look_up(&self.planes[0]), codes.look_up(&self.planes[1]));
        }
        let [low, high] = each!(2, |i| codes.look_up(&self.planes[i][..CODES / 2]));
        widen_to_top(low, high | codes & V::splat::<8>(self.sign))
    }
}
