picofloat::block_format! {
    NO_SPAN < element: e2m1, scale: ue8m0 >;
    BAD_ELEMENT < element: < e:9, m:1 >, scale: ue8m0, span: 32 >;
    BAD_RULE < element: e2m1, scale: f32, span: row, rule: even >;
}

picofloat::minifloat!(WrongMacro < element: e2m1, scale: ue8m0, span: 32 >);

fn main() {
    let _ = [NO_SPAN, BAD_ELEMENT, BAD_RULE].map(|format| format.span());
}
