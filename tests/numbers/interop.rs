//! The traits of other crates, each under its feature.

#[cfg(feature = "bytemuck")]
#[test]
fn bytes_are_viewed_as_codes_and_back() {
    use picofloat::{E2M1, E4M3, UF11};

    let codes: &[E4M3] = bytemuck::cast_slice(&[0x38_u8, 0xC0]);
    assert_eq!([codes[0].to_f32(), codes[1].to_f32()], [1.0, -2.0]);
    assert_eq!(bytemuck::cast::<UF11, u16>(UF11::ONE), 0x3C0);
    assert_eq!(<E4M3 as bytemuck::Zeroable>::zeroed().to_bits(), 0);
    let with_noise: E2M1 = bytemuck::cast(0xF2_u8);
    assert_eq!((with_noise, format!("{with_noise} {with_noise:x}")), (E2M1::ONE, "1 2".into()));
}

#[cfg(feature = "bytemuck")]
#[test]
fn dot_products_ignore_the_bits_above_a_code() {
    use picofloat::{E2M1, E3M2, UE4M3, dot};

    let noisy = |code: u8, width: u32| (0..=255_u8).map(|noise| noise << width | code).collect();
    let [one, minus_two, three]: [Vec<u8>; 3] = [noisy(0x2, 4), noisy(0x30, 6), noisy(0x44, 7)];
    let (a, b): (&[E2M1], &[E3M2]) = (bytemuck::cast_slice(&one), bytemuck::cast_slice(&minus_two));
    let c: &[UE4M3] = bytemuck::cast_slice(&three);
    picofloat::__private::Level::force_each(|| {
        assert_eq!([dot::fast(a, b), dot::exact(a, b)], [Ok(-512.0); 2]);
        assert_eq!([dot::fast(b, b), dot::exact(b, b)], [Ok(1024.0); 2]);
        assert_eq!([dot::fast(c, b), dot::exact(c, b)], [Ok(-1536.0); 2]);
    });
}

#[cfg(feature = "serde")]
mod serde {
    use picofloat::{E2M1, E4M3, E5M2, Tf32, UF11};
    use serde::Deserialize;
    use serde::de::{IntoDeserializer, value};
    use serde_json::{from_str, to_string};

    use crate::types::every_value;

    #[test]
    fn a_value_travels_as_its_code() {
        let row = (E4M3::ONE, E2M1::NEG_ONE, UF11::ONE, Tf32::ONE);
        assert_eq!(to_string(&row).unwrap(), "[56,10,960,130048]");
        assert_eq!(from_str("[56,10,960,130048]").ok(), Some(row));
        let signed = IntoDeserializer::<value::Error>::into_deserializer(56_i64);
        assert_eq!(E4M3::deserialize(signed), Ok(E4M3::ONE));
    }

    #[test]
    fn every_code_survives_json() {
        for value in every_value::<E5M2>() {
            let back: E5M2 = from_str(&to_string(&value).unwrap()).unwrap();
            assert_eq!(back.to_bits(), value.to_bits());
        }
    }

    #[test]
    fn what_is_no_code_is_refused() {
        for text in ["16", "-1", "1.5", "\"1\"", "null"] {
            let message = from_str::<E2M1>(text).unwrap_err().to_string();
            assert!(message.contains("a code of E2M1: an integer from 0 to 15"), "{message}");
        }
    }
}

#[cfg(feature = "rand")]
mod rand {
    use picofloat::{E2M1, E4M3, E5M2, Minifloat, Tf32, UE8M0};
    use rand::distr::uniform::Error;
    use rand::distr::{Distribution, Open01, OpenClosed01, StandardUniform, Uniform};
    use rand::rand_core::impls::fill_bytes_via_next;
    use rand::{Rng, RngCore};
    use rand_distr::{Exp1, Normal, StandardNormal};

    use crate::types::Down;

    const SAMPLES: usize = 40_000;

    struct Words<F>(F);

    impl<F: FnMut() -> u64> RngCore for Words<F> {
        fn next_u32(&mut self) -> u32 {
            self.0() as u32
        }

        fn next_u64(&mut self) -> u64 {
            self.0()
        }

        fn fill_bytes(&mut self, bytes: &mut [u8]) {
            fill_bytes_via_next(self, bytes);
        }
    }

    fn samples<T: Minifloat>(distribution: impl Distribution<T>) -> Vec<f64> {
        let mut rng = fastrand::Rng::with_seed(0xD1CE);
        distribution.sample_iter(Words(|| rng.u64(..))).take(SAMPLES).map(T::to_f64).collect()
    }

    /// The values that occur, each with its share in sixteenths.
    fn shares(distribution: impl Distribution<E2M1>) -> Vec<(f64, f64)> {
        let mut samples = samples(distribution);
        samples.sort_by(f64::total_cmp);
        let share = |run: &[f64]| (16.0 * run.len() as f64 / SAMPLES as f64).round();
        samples.chunk_by(|a, b| a == b).map(|run| (run[0], share(run))).collect()
    }

    #[test]
    fn each_value_is_as_likely_as_the_reals_that_round_to_it() {
        assert_eq!(shares(StandardUniform), [(0.0, 8.0), (0.5, 8.0)]);
        assert_eq!(shares(OpenClosed01), [(0.5, 8.0), (1.0, 8.0)]);
        assert_eq!(shares(Open01), [(0.5, 16.0)]);
        let (low, high) = (E2M1::from_f32(2.0), E2M1::MAX);
        assert_eq!(shares(Uniform::new(low, high).unwrap()), [(2.0, 4.0), (3.0, 4.0), (4.0, 8.0)]);
        let inclusive = Uniform::new_inclusive(low, high).unwrap();
        assert_eq!(shares(inclusive), [(2.0, 2.0), (3.0, 4.0), (4.0, 6.0), (6.0, 4.0)]);
    }

    #[test]
    fn the_extreme_words_stay_in_range() {
        for word in [0, u64::MAX] {
            let rng = &mut Words(|| word);
            assert!((E4M3::ZERO..E4M3::ONE).contains(&rng.random()));
            assert!(rng.random::<UE8M0>() < UE8M0::ONE);
            assert!(rng.sample::<Down, _>(OpenClosed01) > Down::ZERO);
            for range in
                [Tf32::MIN..Tf32::MAX, Tf32::MIN..Tf32::ZERO, Tf32::ONE..Tf32::from_f32(1.001)]
            {
                assert!(range.contains(&rng.random_range(range.clone())));
            }
        }
    }

    #[test]
    fn bad_ranges_are_refused() {
        assert_eq!(Uniform::new(E5M2::ONE, E5M2::ONE), Err(Error::EmptyRange));
        assert_eq!(Uniform::new(E5M2::ONE, E5M2::INFINITY), Err(Error::NonFinite));
        assert!(Uniform::new_inclusive(E5M2::NAN, E5M2::ONE).is_err());
    }

    #[test]
    fn normal_and_exponential_samples_have_their_moments() {
        let shifted = Normal::new(E4M3::NEG_ONE, E4M3::ONE).unwrap();
        for (samples, mean) in [
            (samples::<E4M3>(StandardNormal), 0.0),
            (samples::<E4M3>(Exp1), 1.0),
            (samples(shifted), -1.0),
        ] {
            let moment =
                |n| samples.iter().map(|x| (x - mean).powi(n)).sum::<f64>() / SAMPLES as f64;
            assert!(moment(1).abs() < 0.02 && (moment(2) - 1.0).abs() < 0.05);
        }
    }
}
