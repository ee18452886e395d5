picofloat::minifloat!(Pasted < e:4, m:3, bias:−3 >);

fn main() {}
