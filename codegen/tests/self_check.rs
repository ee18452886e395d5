//! Generation checks itself, so making a generator runs the programs against the golden table.

use picofloat_codegen::{Generator, Spec};
use picofloat_testkit::{PREDEFINED_NAMES, custom_specs, vendor_specs};

#[test]
fn predefined_programs_match_their_tables() {
    for name in PREDEFINED_NAMES {
        assert_eq!(Generator::new(&name.parse().unwrap()).err(), None, "{name}");
    }
}

#[test]
fn custom_programs_match_their_tables() {
    for custom in custom_specs(400).iter().chain(&vendor_specs()) {
        let spec: Spec = custom.text.parse().unwrap();
        assert_eq!((spec.format(), spec.policy()), (custom.format, custom.policy));
        assert_eq!(spec.to_string().parse::<Spec>().unwrap().policy(), custom.policy);
        assert_eq!(Generator::new(&spec).err(), None, "{}", custom.text);
    }
}
