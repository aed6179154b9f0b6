//! An enrolment, an attestation and a login by OT.

use veilway_protocols::face::messages::{Offer, Request, Step, request};
use veilway_protocols::face::ot::device::Multiplying;
use veilway_protocols::face::ot::enrolment::{self, Invitation, Sharing};
use veilway_protocols::face::ot::{DeviceKey, platform};
use veilway_protocols::face::{Model, attestation};
use veilway_protocols::link::platform::LinkKeys;
use veilway_protocols::{EntryId, Result, Seed, wire};

use super::frozen;
use super::tiled::{SECRET, link};

const WHO: (&str, &str) = ("user", "nonce");
const GRANT: EntryId = [4; 16];
const SHARE_SEED: Seed = [5; 32];

fn sample() -> (DeviceKey, Model, Vec<f64>) {
    let model = Model {
        name: "frozen".into(),
        mean: vec![0.0; 128],
        radius: 40.0,
    };
    let embedding = Vec::from_iter((0..128).map(|at| f64::from(at % 13 - 6)));
    (DeviceKey([6; 32].into()), model, embedding)
}

fn step(request: &[u8]) -> Step<'_> {
    wire::decode::<Request>(request).unwrap().step
}

#[test]
fn an_enrolment_and_a_login() -> Result<()> {
    let ((mut link, row), (key, model, embedding)) = (link("link", false)?, sample());
    let keys = |number| LinkKeys::open(&SECRET, &row, number);
    let (state, sent) = Sharing::new(
        (&key, &model),
        (WHO.0, GRANT),
        &embedding,
        &mut link,
        &[7; 32],
    )?;
    let sent = frozen("face-share", sent);
    let Step::Share { transfer, .. } = step(&sent) else {
        panic!()
    };
    let reply = enrolment::share((GRANT, &SHARE_SEED), 128, &keys(1)?, &transfer)?;
    let (enrolment, template) = state.finish(&frozen("face-shared", reply))?;
    let grant = GRANT;
    frozen(
        "face-confirm",
        request(WHO.0, Step::Confirm { grant, enrolment }),
    );
    frozen("face-stored-share", wire::encode(&(&key, &template)));

    let (probe, attempt) = (model.encode_probe(&embedding)?, ([8; 16], &[8; 32]));
    let (state, sent) = Multiplying::new((&key, &template), WHO, &probe, &mut link, &[9; 32])?;
    let sent = frozen("face-multiply", sent);
    let Step::Multiply {
        transfer,
        signature,
        ..
    } = step(&sent)
    else {
        panic!()
    };
    let enrolled = platform::Enrolled {
        key: &key.public_key(),
        profile: &template.profile,
        seed: &SHARE_SEED,
        values: 128,
    };
    let reply = platform::multiply(&enrolled, attempt, WHO, (&keys(2)?, &transfer), signature)?;
    let (state, sent) = state.next(&frozen("face-multiplied", reply), &mut link, &[10; 32])?;
    let sent = frozen("face-compare", sent);
    let Step::Compare {
        continuation,
        cross_terms,
        transfer,
        ..
    } = step(&sent)
    else {
        panic!()
    };
    let transfer = (&keys(3)?, &transfer);
    let reply = platform::compare(attempt, 9_000, transfer, continuation, cross_terms)?;
    let sent = frozen("face-decide", state.next(&frozen("face-compared", reply))?);
    let Step::Decide {
        continuation,
        evidence,
        ..
    } = step(&sent)
    else {
        panic!()
    };
    assert!(platform::decide(attempt.1, continuation, evidence)?);
    Ok(())
}

#[test]
fn an_attestation() -> Result<()> {
    let ((key, model, embedding), envelope_key) = (sample(), enrolment::envelope_key(&SECRET));
    let offer = Offer {
        model: model.clone(),
        by_ot: Some(envelope_key.clone()),
    };
    frozen("face-offer", offer.to_bytes());
    let invitation = attestation::Invitation::Ot(Invitation::new(&key, model, &envelope_key)?);
    frozen("face-ot-invitation", invitation.to_bytes());
    let attestation = invitation.attest(&embedding, (WHO.0, &[11; 32]), &[12; 32])?;
    frozen("face-ot-attestation", attestation.to_bytes());
    Ok(())
}
