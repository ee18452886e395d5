//! Each conversion as a function of its own, to be disassembled, weighed and counted.
//!
//! `cargo xtask` writes the `probe!` calls to a file, and names it in `PICOFLOAT_PROBES`.

#![no_std]

mod planted;

/// Declares a type, and exports its conversions as `{name}_from_f32` and so on.
macro_rules! probe {
    ($name:ident $($options:tt)*) => {
        const _: () = {
            picofloat::minifloat!($name $($options)*);

            #[unsafe(export_name = concat!(stringify!($name), "_from_f32"))]
            extern "C" fn from_f32(value: f32) -> $name {
                $name::from_f32(value)
            }

            #[unsafe(export_name = concat!(stringify!($name), "_to_f32"))]
            extern "C" fn to_f32(code: $name) -> f32 {
                code.to_f32()
            }
        };
    };
}

include!(env!("PICOFLOAT_PROBES"));

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
