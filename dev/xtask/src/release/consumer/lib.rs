#![no_std]

pub mod generated {
    include!(concat!(env!("OUT_DIR"), "/e2m1.rs"));
}

picofloat::minifloat!(pub Lux < e:4, m:4, bias:3, unsigned, finite >);

const _: () = assert!(picofloat::E4M3::from_f32(1.8).to_bits() == 0x3E);
const _: () = assert!(Lux::from_f32(812.0).to_f32() == 800.0);
const _: () = assert!(generated::e2m1_from_f32(-2.5) == 0xC);

/// `std` has one too, so this compiles only if no dependency links `std`.
#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
