#![no_main]

use std::sync::LazyLock;

use veilway_seal::{Object, Parameters, PublicKey, Purpose, Scheme, SecretKey};

type Example = (&'static Parameters, SecretKey, [Vec<u8>; 4]);

static EXAMPLES: LazyLock<[Example; 4]> = LazyLock::new(|| {
    [
        (Scheme::Bgv, Purpose::Sum),
        (Scheme::Ckks, Purpose::Flooded),
        (Scheme::Bfv, Purpose::Flooded),
        (Scheme::Bgv, Purpose::Product),
    ]
    .map(|(scheme, purpose)| {
        let (parameters, seed) = (Parameters::of(scheme, purpose), &[1; 32]);
        let key = SecretKey::generate(parameters, seed);
        let public = key.public_key(seed);
        let zero = PublicKey::from_bytes(parameters, &public)
            .unwrap()
            .encrypt_zero(seed);
        let zero = if purpose == Purpose::Flooded {
            zero.flood(seed)
        } else {
            public.clone()
        };
        let relinearisation = if purpose == Purpose::Product {
            key.relinearisation_key(seed)
        } else {
            Vec::new()
        };
        let secret = key.to_bytes().to_vec();
        (parameters, key, [public, zero, relinearisation, secret])
    })
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, edits @ ..] = data else { return };
    let (parameters, key, objects) = &EXAMPLES[usize::from(choice / 4) % 4];
    let bytes = veilway_fuzz::spoil(&objects[usize::from(choice % 4)], edits);
    for object in [Object::PublicKey, Object::RelinearisationKey, Object::Fresh] {
        let _ = parameters.check(object, &bytes);
    }
    let _ = PublicKey::from_bytes(parameters, &bytes);
    let _ = SecretKey::from_bytes(parameters, &bytes);
    let _ = key.decrypt(&bytes, 16);
});
