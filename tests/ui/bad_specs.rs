picofloat::minifloat! {
    UnknownOption < e:4, m:3, saturating >;
    Repeated < e:4, m:3, e:5 >;
    TwoKinds < e:4, m:3, fn_nan, fnuz >;
    TwoOverflows < e:4, m:3, saturate, no_saturate >;
    NoMantissa < e:4 >;
    NoExponent < m:3 >;
    NotPredefined < saturate >;
    E4M3 < bias:8 >;
    LongExponent < e:9, m:3 >;
    TooWide < e:8, m:11 >;
    TooNarrow < e:1, m:0, unsigned, finite >;
    AboveF32 < e:8, m:3, fn_nan >;
    BelowF32 < e:4, m:3, bias:146 >;
    NoRoomForNan < e:4, m:0 >;
    NoNormal < e:1, m:3 >;
    UnsignedFnuz < e:4, m:3, unsigned, fnuz >;
    SignedNoZero < e:4, m:3, fn_nan, no_zero >;
    HasNan < e:4, m:3, nan_to: zero >;
    NoZeroForNan < e:4, m:3, unsigned, finite, no_zero, nan_to: zero >;
    WideTable < e:5, m:6, decoder: table >;
    Huge < e:4, m:3, bias:99999999999999999999 >;
    Negative < e:4, m:-1 >;
    Suffix < e:4, m:3u8 >;
    Fraction < e:4.5, m:3 >;
    BadChoice < e:4, m:3, round: nearest >;
    NoValue < e:4, m:3, round >;
    Equals < e = 4, m:3 >;
    FlagWithValue < e:4, m:3, unsigned: true >;
    NoComma < e:4 m:3 >;
    Unclosed < e:4, m:3;
    NoOptions;
    NoSemicolon < e:4, m:3 > Next < e:5, m:2 >;
    Größe < e:4, m:3 >;
    LackingVendor < e:4, m:3, fnuz, like: cuda >;
    BadSection < e:4, m:3, section: "a b" >;
    RunAtStart < e:4, m:3, section: ".init_array" >;
}

picofloat::minifloat!(< e:4, m:3 >);

// A type whose spec is wrong adds no errors where it is used.
fn main() {
    let _ = Repeated::from_f32(1.0).to_f32();
}
