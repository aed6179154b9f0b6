//! Stored state is sealed, so this is what a holder of the state's key could write.
#![no_main]

use std::sync::LazyLock;

use veilway_fuzz::{map, spoil};
use veilway_protocols::face::Model;
use veilway_protocols::locate::stock::{Slot, StockedFix};
use veilway_protocols::locate::{RadioMap, Venue, fingerprint};
use veilway_protocols::{sealing, wire};

static MAP: LazyLock<RadioMap> = LazyLock::new(map);
static VALID: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
    [
        wire::encode(MAP.venue().layout()),
        wire::encode(&Model {
            name: "a".into(),
            mean: vec![0.0; 128],
            radius: 11.0,
        }),
        veilway_paillier::SecretKey::generate(&[1; 32])
            .to_bytes()
            .to_vec(),
        veilway_joye_libert::SecretKey::generate(&[1; 32])
            .to_bytes()
            .to_vec(),
    ]
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let _ = sealing::open(&[1; 32], data);
    if let Ok(slot) = wire::decode::<Slot>(data) {
        slot.open(MAP.venue());
    }
    if let Ok(fix) = wire::decode::<StockedFix>(data) {
        let _ = fix.spend(MAP.venue(), &vec![(1, 14)]).0.finish(data);
    }
    let [choice @ 0..4, edits @ ..] = data else {
        return;
    };
    let bytes = spoil(&VALID[usize::from(*choice)], edits);
    match choice {
        0 => drop(
            wire::decode(&bytes)
                .and_then(Venue::new)
                .and_then(|venue| venue.signals(&[("a".into(), -50.0)]))
                .map(|signals| fingerprint(&signals)),
        ),
        1 => drop(
            wire::decode(&bytes)
                .and_then(Model::checked)
                .and_then(|model| model.encode_probe(&[1.0; 128])),
        ),
        2 => drop(veilway_paillier::SecretKey::from_bytes(&bytes)),
        _ => drop(veilway_joye_libert::SecretKey::from_bytes(&bytes)),
    }
});
