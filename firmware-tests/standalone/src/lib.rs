//! The probes as a static library, from which functions are linked but never run.

#![no_std]

mod planted;
mod tables;

use probes as _;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
