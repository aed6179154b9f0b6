//! The wire: with fixed seeds, each message has the same bytes on every machine.
//!
//! `make arm` runs this on ARM too. A digest never changes: a changed message gets a new line.

mod face_by_ot;
mod providers;
mod tiled;
mod vectors;

use veilway_joye_libert::Template;
use veilway_protocols::contacts::{Numbers, oprf};
use veilway_protocols::envelope::Identity;
use veilway_protocols::face::{self, device::Probing, platform::Enrolled};
use veilway_protocols::locate::platform::{self, BatchTerms};
use veilway_protocols::locate::{self, Layout, Place, RadioMap, direct, stock};
use veilway_protocols::session::deal::{self, Order, Plan};
use veilway_protocols::session::{Ask, Greeting, Hello, Invitation, Role, SessionTerms, Source};
use veilway_protocols::session::{kem, messages};
use veilway_protocols::{Result, meet, wire};

const FROZEN: &str = include_str!("../frozen.txt");

fn frozen(name: &str, message: Vec<u8>) -> Vec<u8> {
    let line = format!(
        "{name} {} {}",
        message.len(),
        &blake3::hash(&message).to_hex()[..32]
    );
    assert!(FROZEN.lines().any(|kept| kept == line), "changed: {line}");
    message
}

fn map() -> Result<RadioMap> {
    let place = |x| Place {
        x,
        y: 0.5,
        floor: Some("2".into()),
        building: None,
    };
    let layout = Layout {
        version: [9; 16],
        neighbours: 2,
        access_points: vec!["a".into(), "b".into()],
        places: [1.0, 2.0, 3.0].map(place).into(),
    };
    frozen("layout", wire::encode(&layout));
    RadioMap::new(
        layout,
        vec![vec![(0, 15)], vec![(0, 9), (1, 9)], vec![(1, 15)]],
    )
}

#[test]
fn a_fix_with_no_stock() -> Result<()> {
    use locate::messages::{Request, Step};
    let (map, secret) = (map()?, [1; 32]);
    let (state, request) = direct::Opening::new(map.venue(), &vec![(1, 14)], &[2; 32]);
    frozen("open", request);
    let (state, request) = state.next(&frozen("opened", platform::open([0; 16], &secret)))?;
    let request = frozen("shares", request);
    let Step::Shares { transfer, .. } = wire::decode::<Request>(&request)?.step else {
        panic!()
    };
    let (state, request) = state.next(&frozen(
        "shared",
        platform::shares(&map, &secret, transfer)?,
    ))?;
    let request = frozen("release", request);
    let Step::DirectRelease {
        continuation,
        transfer,
        ..
    } = wire::decode::<Request>(&request)?.step
    else {
        panic!()
    };
    let reply = platform::release_direct(&map, &secret, continuation, transfer)?;
    assert_eq!(state.finish(&frozen("released", reply))?.neighbours, [2, 1]);
    Ok(())
}

#[test]
fn a_fix_from_stock() -> Result<()> {
    use locate::messages::{Request, Step};
    let (map, batch, secret) = (map()?, [3; 32], [4; 32]);
    let own = veilway_paillier::SecretKey::generate(&[1; 32]);
    let (state, request) = stock::Batching::new(map.venue(), &own, 1, &[5; 32])?;
    let request = frozen("batch", request);
    let Step::Batch {
        key, ciphertexts, ..
    } = wire::decode::<Request>(&request)?.step
    else {
        panic!()
    };
    let terms = || BatchTerms { key, fixes: 1 };
    let reply = platform::batch(&map, ([0; 16], 0), &batch, terms(), ciphertexts, &[])?;
    let (state, request) = state
        .finish(&frozen("batched", reply))?
        .remove(0)
        .open(map.venue());
    frozen("slot", request);
    let reply = platform::slot(map.venue().shape(), (&batch, terms()), 0, [0; 16], &secret)?;
    let (state, request) = state.next(&frozen("slotted", reply))?;
    let request = frozen("circuit", request);
    let Step::Circuit { transfer, .. } = wire::decode::<Request>(&request)?.step else {
        panic!()
    };
    let fix = state.finish(&frozen(
        "garbled",
        platform::circuit(&map, &secret, transfer)?,
    ))?;
    frozen("stocked-fix", wire::encode(&fix));
    let (state, request) = fix.spend(map.venue(), &vec![(0, 14)]);
    let request = frozen("stock-release", request);
    let Step::StockRelease {
        continuation,
        masked_scan,
        ..
    } = wire::decode::<Request>(&request)?.step
    else {
        panic!()
    };
    let reply = platform::release_stock(&map, &secret, continuation, masked_scan)?;
    assert_eq!(
        state.finish(&frozen("stock-released", reply))?.neighbours,
        [0, 1]
    );
    Ok(())
}

#[test]
fn a_face_login() -> Result<()> {
    use face::messages::{PaddedVerdict, Request, Step, Verdict};
    let (own, who, secret) = (
        veilway_joye_libert::SecretKey::generate(&[1; 32]),
        ("user", "nonce"),
        [6; 32],
    );
    let model = face::Model {
        name: "test".into(),
        mean: vec![0.0; 128],
        radius: 50.0,
    };
    let values = model.encode(&Vec::from_iter((0..128).map(|at| f64::from(at % 15 - 7))))?;
    let template = frozen(
        "template",
        Template::encrypt(own.public_key(), &values, &[2; 32])?,
    );
    let enrolled = Enrolled {
        key: &own.public_key().to_bytes(),
        template: &template,
        values: 128,
    };
    let (state, request) = Probing::new(&own, &model, who, values, &[3; 32])?;
    let request = frozen("probe", request);
    let Step::Probe { probe, .. } = wire::decode::<Request>(&request)?.step else {
        panic!()
    };
    let reply = face::platform::probe(&enrolled, ([0; 16], &secret), who, probe, &[])?;
    let (state, request) = state.next(&frozen("blinded", reply))?;
    let request = frozen("checked-release", request);
    let Step::CheckedRelease { entry, transfer } = wire::decode::<Request>(&request)?.step else {
        panic!()
    };
    let reply = face::platform::release(&secret, 1, transfer, true)?;
    let request = frozen(
        "padded-finish",
        state.next(&frozen("checked-circuit", reply))?,
    );
    let Step::PaddedFinish {
        continuation,
        label,
        ..
    } = wire::decode::<Request>(&request)?.step
    else {
        panic!()
    };
    assert!(face::platform::finish(&secret, continuation, label)?);
    for (name, accepted) in [("padded-yes", true), ("padded-no", false)] {
        frozen(name, wire::encode(&PaddedVerdict::new(accepted, "jwt")));
    }

    // The same login, as a device of release 1 makes it.
    let old = |step| face::messages::request(who.0, step);
    frozen("face-release", old(Step::Release { entry, transfer }));
    frozen(
        "face-released",
        face::platform::release(&secret, 1, transfer, false)?,
    );
    frozen(
        "finish",
        old(Step::Finish {
            entry,
            continuation,
            label,
        }),
    );
    for (name, assertion) in [("yes", Some("jwt".into())), ("no", None)] {
        frozen(name, wire::encode(&Verdict { assertion }));
    }
    Ok(())
}

fn invitation() -> Invitation {
    let terms = SessionTerms {
        ask: Ask::Circuit([3; 32]),
        triples: Source::Authenticated,
    };
    Invitation {
        session: [1; 16],
        secret: [2; 32].into(),
        terms,
    }
}

fn greetings(is_post_quantum: bool) -> [(Greeting, Vec<u8>); 2] {
    let hello = Hello {
        identity_key: [0; 32],
        size: 4,
        is_post_quantum,
    };
    [Role::Host, Role::Guest]
        .map(|role| Greeting::new(&invitation(), role, hello, &[role as u8; 32]))
}

#[test]
fn a_greeting_with_ml_kem() -> Result<()> {
    let [(host, _), (_, to_host)] = greetings(true);
    let mut channel = host.finish(&frozen("kem-hello", to_host))?.0;
    let (state, offer) = kem::Offer::new(&[3; 32]);
    let (_, answer) = kem::answer(&frozen("kem-offer", offer), &[4; 32])?;
    channel.mix(state.finish(&frozen("kem-answer", answer))?);
    frozen("kem-sealed", channel.seal(3, b"share"));
    Ok(())
}

#[test]
fn a_session() -> Result<()> {
    let invitation = invitation();
    frozen("terms", wire::encode(&invitation.terms));
    let [(host, _), (_, to_host)] = greetings(false);
    frozen(
        "sealed",
        host.finish(&frozen("hello", to_host))?.0.seal(1, b"share"),
    );

    let numbers = Numbers(vec![15_550_100, 15_550_199].into());
    let (state, query) = oprf::Query::new(&numbers, Role::Host, 4, &[3; 32]);
    let answer = oprf::answer(
        &numbers,
        Role::Guest,
        4,
        &frozen("query", query),
        4,
        &[4; 32],
    )?;
    assert_eq!(state.finish(&frozen("answer", answer), 4)?, *numbers.0);

    let [dealer, host, guest] = [1, 2, 3].map(|seed| Identity::new(&[seed; 32]));
    let order = Order {
        session: [1; 16],
        keys: [&host, &guest].map(|side| side.address.encryption_key),
        circuit: invitation.digest(&meet::availability(8)),
        plan: Plan {
            authenticated: true,
            gates: 8,
            inputs: [8; 2],
        },
    };
    let deal = |keys| deal::deal(&dealer, &order, keys, [4; 16], &[5; 32], &[]);
    frozen("deal", deal([None; 2])?);

    let keys = [&host, &guest].map(Identity::x_wing_key);
    frozen("x-wing-dealt", deal(keys.each_ref().map(Some))?);
    let join = messages::Step::XWingJoin {
        session: order.session,
        identity_key: order.keys[1],
        x_wing_key: guest.x_wing_key(),
    };
    frozen("x-wing-join", wire::encode(&join));
    let x_wing_key = host.x_wing_key();
    let step = messages::Step::XWingDeal { order, x_wing_key };
    frozen("x-wing-deal", wire::encode(&step));
    Ok(())
}

#[cfg(target_arch = "aarch64")]
#[test]
fn arm_uses_its_aes_instructions() {
    assert!(aes::hardware_accelerated());
}
