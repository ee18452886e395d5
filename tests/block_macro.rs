//! `block_format!` declares the format that its text parses as.

use picofloat_codegen::BlockSpec;

macro_rules! check {
    ($name:ident $($options:tt)*) => {{
        picofloat::block_format!($name $($options)*);
        let parsed: BlockSpec = stringify!($name $($options)*).parse().unwrap();
        assert_eq!($name, parsed.format());
    }};
}

#[test]
fn the_macro_agrees_with_the_parser() {
    check!(Mx5 < element: < e:2, m:2, finite >, scale: ue8m0, span: 32, rule: even >);
    check!(Tiles < element: int4, scale: ue4m3, span: 16x8, tensor_scale, rule: search >);
    check!(Rows < span: row, scale: f32, element: e4m3 < round: toward_zero >>);
    check!(Whole < element: e2m1 < like: cuda >, scale: < e:5, m:2 >, span: tensor, tensor_scale >);
    check!(nvfp4 < rule: nvidia >);
}
