//! The channel between two devices, and their check of a deal.

use veilway_protocols::envelope::Identity;
use veilway_protocols::session::deal::{self, Order, Plan};
use veilway_protocols::session::messages::Dealt;
use veilway_protocols::session::{Ask, Greeting, Hello, Invitation, Role, SessionTerms, Source};
use veilway_protocols::{meet, wire};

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

#[test]
fn a_message_opens_only_at_the_other_side_and_in_its_own_round() {
    let hello = Hello {
        identity_key: [0; 32],
        size: 0,
        is_post_quantum: true,
    };
    let [(host, to_guest), (guest, to_host)] = [Role::Host, Role::Guest]
        .map(|role| Greeting::new(&invitation(), role, hello, &[role as u8; 32]));
    let (host, guest) = (
        host.finish(&to_host).unwrap().0,
        guest.finish(&to_guest).unwrap().0,
    );
    let sealed = host.seal(5, b"share");
    assert_eq!(guest.open(5, &sealed).unwrap(), b"share");
    assert!(
        guest.open(4, &sealed).is_err()
            && guest.open(6, &sealed).is_err()
            && host.open(5, &sealed).is_err()
    );
}

#[test]
fn a_deal_serves_only_its_own_order_and_each_seed_its_own_side() {
    let [dealer, host, guest] = [1, 2, 3].map(|seed| Identity::new(&[seed; 32]));
    let order = Order {
        session: [1; 16],
        keys: [&host, &guest].map(|side| side.address.encryption_key),
        circuit: invitation().digest(&meet::availability(8)),
        plan: Plan {
            authenticated: true,
            gates: 8,
            inputs: [8; 2],
        },
    };
    let keys = [&host, &guest].map(Identity::x_wing_key);
    let reply = deal::deal(
        &dealer,
        &order,
        keys.each_ref().map(Some),
        [4; 16],
        &[5; 32],
        &[],
    )
    .unwrap();
    let certificate = wire::decode::<Dealt>(&reply).unwrap().certificate;
    let accept = |signer: &Identity, order, role, side| {
        deal::accept(
            certificate,
            &signer.address.signing_key,
            order,
            role,
            side,
            true,
        )
    };
    assert_ne!(
        accept(&dealer, &order, Role::Host, &host).unwrap(),
        accept(&dealer, &order, Role::Guest, &guest).unwrap()
    );
    assert!(accept(&dealer, &order, Role::Guest, &host).is_err());
    assert!(accept(&host, &order, Role::Guest, &guest).is_err());

    let mut others = [(); 3].map(|()| order.clone());
    others[0].session = [2; 16];
    others[1].circuit = invitation().digest(&meet::availability(9));
    others[2].plan.authenticated = false;
    assert!(
        others
            .iter()
            .all(|other| accept(&dealer, other, Role::Guest, &guest).is_err())
    );
}
