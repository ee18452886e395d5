use picofloat::{E2M1, E4M3, UE8M0};

fn main() {
    let _ = E4M3::INFINITY;
    let _ = E2M1::NAN;
    let _ = UE8M0::ZERO;
}
