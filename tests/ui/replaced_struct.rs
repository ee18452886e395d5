// `#[test]` removes the declared struct, as any attribute macro could, so the impls meet this one.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Padded {
    __bits: u8,
}

picofloat::minifloat!(#[test] Padded < e:4, m:3 >);

fn main() {}
