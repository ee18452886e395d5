// The attribute removes the declared struct, so the impls meet this one.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Padded {
    __bits: u8,
}

picofloat::minifloat!(#[rustversion::before(1.0)] Padded < e:4, m:3 >);

fn main() {}
