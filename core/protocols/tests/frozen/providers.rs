//! What goes between a device and providers: quotes, invoices, reports and matches.

use serde_bytes::Bytes;
use veilway_protocols::envelope::Identity;
use veilway_protocols::quote::invoice::{Bill, Invoicing};
use veilway_protocols::quote::messages::{Reply, Request, Step};
use veilway_protocols::quote::provider::{NodeKey, seal_note};
use veilway_protocols::quote::report::Reporting;
use veilway_protocols::quote::voucher::VoucherKeys;
use veilway_protocols::quote::{self, Leg, Provider, Scheme, Sealing, certificate, price};
use veilway_protocols::scalar_product::{self, ProductTerms, Query};
use veilway_protocols::{Error, Result, Seed, session, wire};
use veilway_seal::{Parameters, PublicKey, Purpose, SecretKey};

use crate::frozen;

fn node() -> NodeKey {
    NodeKey::new(&[1; 32])
}

/// A provider whose node is of release 1.
fn bikes() -> [Provider; 1] {
    [Provider {
        name: "bikes".into(),
        currency: "USD".into(),
        digits: 2,
        address: node().identity.address,
        certificate: Vec::new(),
        sealing: Sealing::X25519,
    }]
}

fn legs() -> Vec<Leg> {
    vec![Leg {
        provider: "bikes".into(),
        plan: Some("ride".into()),
        minutes: Some(11.5),
        ..Leg::default()
    }]
}

fn bill() -> Bill {
    Bill {
        provider: "bikes".into(),
        account: "account".into(),
        reference: "trip".into(),
    }
}

fn pricing(scheme: Scheme, bundle: Option<String>) -> Result<(price::Pricing, Vec<u8>)> {
    let options = price::Options {
        scheme,
        chained: false,
        bundle,
    };
    price::Pricing::new(&[legs()], &bikes(), &options, &[2; 32])
}

fn answered(answer: Vec<u8>) -> Vec<u8> {
    wire::encode(&Reply::Answers {
        entry: [0; 16],
        key: Default::default(),
        answers: vec![answer.into()],
    })
}

fn reply_key(json: &[u8]) -> Seed {
    let fields: serde_json::Value = serde_json::from_slice(json).unwrap();
    hex::FromHex::from_hex(fields["reply_key"].as_str().unwrap()).unwrap()
}

#[test]
fn a_quote_in_each_scheme() -> Result<()> {
    for (scheme, bundle) in [
        (Scheme::Ckks, None),
        (Scheme::Bfv, None),
        (Scheme::Bgv, Some("bikes".into())),
    ] {
        frozen(&format!("price-{scheme:?}"), pricing(scheme, bundle)?.1);
    }
    Ok(())
}

#[test]
fn a_quote_with_and_for_want_of_an_x_wing_key() -> Result<()> {
    let options = price::Options {
        scheme: Scheme::Ckks,
        chained: false,
        bundle: None,
    };
    for (name, sealing) in [
        ("x-wing-price", Sealing::XWing(node().identity.x_wing_key())),
        ("fallback-price", Sealing::Fallback),
    ] {
        let mut known = bikes();
        known[0].sealing = sealing;
        frozen(
            name,
            price::Pricing::new(&[legs()], &known, &options, &[2; 32])?.1,
        );
    }
    Ok(())
}

/// It is well signed, so a platform that kept one could have devices seal to X25519.
#[test]
fn a_certificate_of_x25519_alone_is_refused() {
    let (last, identity) = (NodeKey::new(&[0; 32]).identity, node().identity);
    let address = &identity.address;
    let signed_next = last.sign(b"veilway provider 1 handover", &address.signing_key);
    let handovers = vec![(last.address.signing_key, Bytes::new(&signed_next))];
    let context = [
        &b"veilway provider 1 encryption key"[..],
        &wire::encode(&handovers),
    ]
    .concat();
    let signed = identity.sign(&context, &address.encryption_key);
    let older = frozen(
        "certificate",
        wire::encode(&(Bytes::new(&signed), handovers)),
    );
    assert_eq!(
        certificate::check(address, &older),
        Err(Error::WrongSignature)
    );
    assert_eq!(
        certificate::x_wing_key(address, &older),
        Err(Error::Malformed)
    );
}

#[test]
fn a_refused_quote() -> Result<()> {
    let (state, request) = pricing(Scheme::Ckks, None)?;
    let Step::Price { key, orders, .. } = wire::decode::<Request>(&request)?.step else {
        panic!()
    };
    let parameters = Parameters::of(Scheme::Ckks, Purpose::Sum);
    let order = node().open_order(parameters, &key, &orders[0].sealed)?;
    let reply = wire::encode(&Reply::Failed {
        provider: "bikes".into(),
        cause: "refused".into(),
        note: seal_note(&reply_key(&order), br#"{"code":"pass","detail":"why"}"#).into(),
    });
    let refusal = Error::Provider {
        provider: "bikes".into(),
        code: "pass".into(),
        detail: "why".into(),
    };
    assert_eq!(state.finish(&frozen("refused", reply)), Err(refusal));
    Ok(())
}

#[test]
fn an_invoice() -> Result<()> {
    let (legs, known, bill) = (legs(), bikes(), bill());
    let (state, request) = Invoicing::new(&legs, &known, Scheme::Ckks, &bill, &[3; 32], &[2; 32])?;
    let Step::Key { commitment, .. } = wire::decode::<Request>(&frozen("key", request))?.step
    else {
        panic!()
    };
    let parameters = Parameters::of(Scheme::Ckks, Purpose::Sum);
    let reply = answered(node().billing_key(parameters, &commitment));
    let request = frozen("invoice", state.order(&frozen("billing-key", reply))?);
    let Step::Price { bill, .. } = wire::decode::<Request>(&request)?.step else {
        panic!()
    };
    let bill = node().open_bill(parameters, &bill.unwrap().sealed)?;
    let receipt = br#"{"amount":112,"currency":"USD","digits":2,"tax_to_add":false}"#;
    let reply = answered(seal_note(&reply_key(&bill), receipt));
    assert_eq!(state.finish(&frozen("receipt", reply))?.amount, 112);
    Ok(())
}

#[test]
fn an_invoice_among_certified_providers() -> Result<()> {
    let (legs, mut known, bill) = (legs(), bikes(), bill());
    let (last, identity) = (NodeKey::new(&[0; 32]).identity, node().identity);
    let handover = certificate::hand_over(&last, &identity.address.signing_key);
    let handovers = [frozen("handover", handover)];
    known[0].certificate = frozen(
        "x-wing-certificate",
        certificate::certify(&identity, &handovers)?,
    );

    for (name, sealing) in [
        ("vouched-invoice", Sealing::X25519),
        ("x-wing-invoice", Sealing::XWing(identity.x_wing_key())),
    ] {
        known[0].sealing = sealing;
        let (state, request) =
            Invoicing::new(&legs, &known, Scheme::Ckks, &bill, &[3; 32], &[2; 32])?;
        let Step::Key { commitment, .. } = wire::decode::<Request>(&request)?.step else {
            panic!()
        };
        let parameters = Parameters::of(Scheme::Ckks, Purpose::Sum);
        let reply = answered(node().billing_key(parameters, &commitment));
        frozen(name, state.order(&reply)?);
    }

    // Only SEAL encrypts under an invoice's parameters. A checksum is made alike under any.
    let parameters = Parameters::of(Scheme::Bfv, Purpose::Flooded);
    let key = SecretKey::generate(parameters, &[3; 32]).public_key(&[3; 32]);
    let zero = PublicKey::from_bytes(parameters, &key)?.encrypt_zero(&[5; 32]);
    let keys = VoucherKeys {
        checksum: [6; 32],
        sealing: [7; 32],
    };
    frozen("voucher", keys.vouch(parameters, &zero.flood(&[5; 32]))?);
    Ok(())
}

/// Only SEAL can encrypt a rate, so other bytes stand for one here.
#[test]
fn a_report() -> Result<()> {
    let (usage, known) = ([("bikes".into(), 3)], bikes());
    let (_, request) = Reporting::new("co2", &usage, &known, Scheme::Bfv, &[2; 32])?;
    let Step::Rates { reply_key, .. } = wire::decode::<Request>(&frozen("rates", request))?.step
    else {
        panic!()
    };
    let parameters = Parameters::of(Scheme::Bfv, Purpose::Flooded);
    let key = SecretKey::generate(parameters, &[3; 32]).public_key(&[3; 32]);
    let rate = node().seal_rate(
        (parameters, &key),
        "co2",
        (&reply_key, None),
        b"rate",
        &[4; 32],
    )?;
    let zero = PublicKey::from_bytes(parameters, &key)?.encrypt_zero(&[5; 32]);
    let reply = Reply::Answers {
        entry: [6; 16],
        key: key.into(),
        answers: vec![rate.into()],
    };
    frozen("rated", wire::encode(&reply));
    let request = Request {
        parameters: parameters.name.into(),
        step: Step::Report {
            entry: [6; 16],
            sum: zero.flood(&[5; 32]).into(),
        },
    };
    frozen("report", wire::encode(&request));
    Ok(())
}

#[test]
fn a_rate_under_x_wing() -> Result<()> {
    let (usage, mut known) = ([("bikes".into(), 3)], bikes());
    known[0].sealing = Sealing::XWing(node().identity.x_wing_key());
    let (_, request) = Reporting::new("co2", &usage, &known, Scheme::Bfv, &[2; 32])?;
    frozen("x-wing-rates", request);
    let (parameters, device) = (
        Parameters::of(Scheme::Bfv, Purpose::Flooded),
        Identity::new(&[3; 32]),
    );
    let keys = (&device.address.encryption_key, Some(&device.x_wing_key()));
    let rate = node().seal_rate((parameters, b"key"), "co2", keys, b"rate", &[4; 32])?;
    frozen("x-wing-rate", rate);
    Ok(())
}

#[test]
fn a_match() -> Result<()> {
    for (bytes, name) in [(false, "bits"), (true, "bytes")] {
        let terms = ProductTerms { length: 3, bytes };
        let (state, query) = Query::new(terms, &[1, 0, 1], &[2; 32])?;
        let answer = scalar_product::answer(terms, &[1, 1, 1], &query, &[3; 32])?;
        let step = session::messages::Step::Provider {
            provider: "bikes".into(),
            vector: "cells".into(),
            query: query.into(),
        };
        frozen(&format!("match-{name}"), wire::encode(&step));
        let reply = frozen(&format!("matched-{name}"), answered(answer));
        assert_eq!(state.finish(&quote::answer(&reply, &[])?)?, 2);
    }
    Ok(())
}
