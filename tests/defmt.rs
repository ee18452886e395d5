//! What `defmt` puts on the wire. The firmware tests decode it as a host would.

#![cfg(feature = "defmt")]

use std::sync::Mutex;

use picofloat::packed::PackError;
use picofloat::{E2M1, E4M3, EncodeError, FormatError, SliceError, minifloat};

static WIRE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

#[defmt::global_logger]
struct Logger;

#[expect(unsafe_code, reason = "defmt's logger trait is unsafe")]
// SAFETY: the mutex guards the only state.
unsafe impl defmt::Logger for Logger {
    fn acquire() {}
    unsafe fn flush() {}
    unsafe fn release() {}
    unsafe fn write(bytes: &[u8]) {
        WIRE.lock().unwrap().extend(bytes);
    }
}

defmt::timestamp!("");

fn sends(value: &impl defmt::Format, payload: &[u8]) -> bool {
    defmt::println!("{}", value);
    let wire = std::mem::take(&mut *WIRE.lock().unwrap());
    wire.windows(payload.len()).any(|window| window == payload)
}

#[test]
fn values_travel_as_f32_and_errors_with_their_fields() {
    minifloat!(Lux < e:4, m:4, bias:3, unsigned, finite >);
    assert!(sends(&E4M3::from_f32(1.8), &1.75_f32.to_le_bytes()));
    assert!(!sends(&E4M3::from_f32(1.8), &1.8_f32.to_le_bytes()));
    assert!(sends(E2M1::decode_table(), &(-6_f32).to_le_bytes()));
    assert!(sends(&Lux::MAX, &7936_f32.to_le_bytes()));

    assert!(sends(&PackError::Full { needed: 9, actual: 8 }, &[9, 0, 0, 0, 8, 0, 0, 0]));
    assert!(sends(&FormatError::Width { bits: 20 }, &[20, 0, 0, 0]));
    assert!(sends(&EncodeError::Overflow, &[1]));
    assert!(sends(&SliceError::Length { input: 5, output: 6 }, &[5, 0, 0, 0, 6, 0, 0, 0]));
    #[cfg(feature = "heapless")]
    {
        let vector = picofloat::packed::PackedVec::<E4M3, 2>::from_bytes(&[0x3E, 0x7E], 2).unwrap();
        assert!([1.75_f32, 448.0].iter().all(|value| sends(&vector, &value.to_le_bytes())));
    }
}
