picofloat::minifloat!(Light < e:4, m:5, bias:2, unsigned, finite >);
