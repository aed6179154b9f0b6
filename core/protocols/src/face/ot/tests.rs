//! Logins against plain arithmetic, and a thief who has the phone's whole state.

use veilway_blocks::{Block, Prg};
use veilway_ot::field::Element;
use veilway_ot::link::ReceiverLink;

use super::device::{Comparing, Multiplying, Sums, slack};
use super::enrolment::{self, Invitation, Sharing};
use super::share::{Share, unpack};
use super::*;
use crate::face::attestation::{self, Attestation};
use crate::face::messages::{Compared, Request, Shared, Step};
use crate::face::{Model, Vector};
use crate::link::device::{Link, Opening};
use crate::link::messages::Step as LinkStep;
use crate::link::platform::{self as links, LinkKeys};
use crate::{Error, Result, Seed};

const WHO: (&str, &str) = ("user", "nonce");
const GRANT: EntryId = [4; 16];
const LINK_SECRET: Seed = [1; 32];
const SHARE_SEED: Seed = [5; 32];
const THRESHOLD: u16 = 18_000;
const LEAST_SCORE: i32 = 7_384;

fn model(values: usize) -> Model {
    Model {
        name: "test".into(),
        mean: vec![0.0; values],
        radius: 74.0 * (values as f64).sqrt(),
    }
}

fn face(values: usize, seed: u128) -> Vec<f64> {
    let mut bytes = vec![0; values];
    Prg::new(Block::from(seed)).fill(&mut bytes);
    Vec::from_iter(bytes.iter().map(|&byte| f64::from(byte) - 127.5))
}

fn score(probe: &[i16], template: &[i16]) -> i32 {
    let pairs = probe.iter().zip(template);
    pairs.map(|(&x, &t)| i32::from(x) * i32::from(t)).sum()
}

/// The platform, with one template and one link.
struct Platform {
    key: [u8; 32],
    seed: Seed,
    values: usize,
    link_row: Vec<u8>,
    threshold: u16,
    attempts: u8,
}

impl Platform {
    fn link(&self, transfer: &Transfer) -> LinkKeys {
        LinkKeys::open(&LINK_SECRET, &self.link_row, transfer.number as u16).unwrap()
    }

    fn answer(&mut self, request: &[u8]) -> Result<Vec<u8>> {
        let Request { user, step } = wire::decode(request)?;
        self.attempts += u8::from(matches!(step, Step::Multiply { .. }));
        let attempt @ (_, secret) = ([self.attempts; 16], &[self.attempts; 32]);
        match step {
            Step::Share { transfer, .. } => enrolment::share(
                (GRANT, &self.seed),
                self.values,
                &self.link(&transfer),
                &transfer,
            ),
            Step::Multiply {
                profile,
                nonce,
                transfer,
                signature,
            } => {
                let enrolled = platform::Enrolled {
                    key: &self.key,
                    profile: &profile,
                    seed: &self.seed,
                    values: self.values,
                };
                let transfer = (&self.link(&transfer), &transfer);
                platform::multiply(&enrolled, attempt, (user, nonce), transfer, signature)
            }
            Step::Compare {
                continuation,
                cross_terms,
                transfer,
                ..
            } => {
                let transfer = (&self.link(&transfer), &transfer);
                platform::compare(attempt, self.threshold, transfer, continuation, cross_terms)
            }
            Step::Decide {
                continuation,
                evidence,
                ..
            } => Ok(vec![
                platform::decide(secret, continuation, evidence)?.into(),
            ]),
            _ => Err(Error::Malformed),
        }
    }
}

type Alter<'a, T> = &'a dyn Fn(&mut T);

/// What a thief does differently.
#[derive(Default)]
struct Tricks<'a> {
    /// Replaces the numbers that the device computes with, once its OTs have been requested.
    numbers: Option<&'a [i16]>,
    sums: Option<Alter<'a, Sums>>,
    label: Option<Alter<'a, [u8; 16]>>,
}

struct Run {
    platform: Platform,
    key: DeviceKey,
    template: DeviceTemplate,
    link: Link,
    /// The link as it was stored before the enrolment.
    earlier_link: Vec<u8>,
    /// Each request and its reply, since the enrolment began.
    traffic: Vec<[Vec<u8>; 2]>,
}

impl Run {
    fn new(embedding: &[f64]) -> Self {
        let (state, _) = Opening::new(false, &[2; 32]);
        let offer = links::open(([3; 16], 0), &LINK_SECRET, false);
        let (state, request) = state.next(&offer).unwrap();
        let Ok(LinkStep::SetUp { entry, answer }) = wire::decode(&request) else {
            panic!("a link's second request is its set-up")
        };
        let (key, values) = (DeviceKey([6; 32].into()), embedding.len());
        let link_keys = LinkKeys::set_up(entry, &LINK_SECRET, false, answer).unwrap();
        let mut platform = Platform {
            key: key.public_key(),
            seed: SHARE_SEED,
            values,
            link_row: link_keys.seal(&LINK_SECRET),
            threshold: THRESHOLD,
            attempts: 0,
        };
        let mut link = state.finish(&wire::encode(&())).unwrap();
        let earlier_link = wire::encode(&link);
        let device = (&key, &model(values));
        let (state, request) =
            Sharing::new(device, (WHO.0, GRANT), embedding, &mut link, &[7; 32]).unwrap();
        let reply = platform.answer(&request).unwrap();
        Self {
            platform,
            key,
            template: state.finish(&reply).unwrap().1,
            link,
            earlier_link,
            traffic: vec![[request, reply]],
        }
    }

    fn probe(&self, embedding: &[f64]) -> Vector {
        self.template.model.encode_probe(embedding).unwrap()
    }

    fn log_in(&mut self, probe: &Vector) -> Result<bool> {
        let (link, seed) = (&mut self.link, [self.platform.attempts; 32]);
        let mut send = |request: Vec<u8>| {
            let reply = self.platform.answer(&request)?;
            self.traffic.push([request, reply.clone()]);
            Ok::<_, Error>(reply)
        };
        let (state, request) =
            Multiplying::new((&self.key, &self.template), WHO, probe, link, &seed)?;
        let (state, request) = state.next(&send(request)?, link, &seed)?;
        let request = state.next(&send(request)?)?;
        Ok(send(request)? == [1])
    }

    fn cheat(&mut self, padded: &[i16], tricks: Tricks) -> Result<bool> {
        let (link, seed) = (&mut self.link, [self.platform.attempts; 32]);
        let (mut state, request) =
            Multiplying::with_slack((&self.key, &self.template), WHO, padded, link, &seed);
        if let Some(numbers) = tricks.numbers {
            state.numbers[..numbers.len()].copy_from_slice(&elements(numbers));
        }
        let reply = self.platform.answer(&request)?;
        let multiplied = wire::decode(&reply)?;
        let mut sums = state.sums(&multiplied)?;
        tricks.sums.inspect(|alter| alter(&mut sums));

        let (state, request) = Comparing::new(WHO.0, &multiplied, sums, link, &seed);
        let reply = self.platform.answer(&request)?;
        let compared: Compared = wire::decode(&reply)?;
        let mut evidence = state.evidence(&compared)?;
        tricks.label.inspect(|alter| alter(&mut evidence.label));
        let (secret, continuation) = ([self.platform.attempts; 32], compared.circuit.continuation);
        platform::decide(&secret, continuation, evidence.hash().into())
    }
}

fn padded(probe: &[i16]) -> Vec<i16> {
    [probe, &slack(16_384 - score(probe, probe))].concat()
}

#[test]
fn a_login_turns_exactly_at_the_plain_score() {
    for (seed, values) in (0..).zip([128, 129, 200, 512]) {
        let (enrolled, other) = (face(values, seed), face(values, seed + 100));
        let mut run = Run::new(&enrolled);
        let template = run.template.model.encode_template(&enrolled).unwrap();
        let blend = enrolled
            .iter()
            .zip(&other)
            .map(|(own, other)| 0.6 * own + 0.8 * other);
        let probe = run.probe(&Vec::from_iter(blend));
        let edge = 2 * (16_384 - score(&probe, &template)) as u16;
        for (threshold, accepted) in [(edge - 1, false), (edge, true), (edge + 1, true)] {
            run.platform.threshold = threshold;
            assert_eq!(run.log_in(&probe), Ok(accepted));
        }
    }
}

#[test]
fn the_ends_of_a_byte_keep_their_signs() {
    let spike = |at: usize, value: f64| {
        Vec::from_iter((0..128).map(|index| if index == at { value } else { 0.0 }))
    };
    for value in [800.0, -800.0] {
        let mut run = Run::new(&spike(0, value));
        for (at, value, accepted) in [(0, value, true), (0, -value, false), (1, value, false)] {
            assert_eq!(run.log_in(&run.probe(&spike(at, value))), Ok(accepted));
        }
    }
}

#[test]
fn every_length_has_its_slack() {
    for lacking in 0..=16_384 {
        let values = slack(lacking);
        assert_eq!(score(&values, &values), lacking);
        assert!(values.iter().all(|&value| i8::try_from(value).is_ok()));
    }
}

#[test]
fn a_probe_of_zeros_fails_under_any_threshold() {
    let mut run = Run::new(&face(128, 0));
    for threshold in [THRESHOLD, 32_767, 32_768, u16::MAX] {
        run.platform.threshold = threshold;
        assert_eq!(run.log_in(&vec![0; 128].into()), Ok(false));
    }
}

#[test]
fn a_shifted_share_fails_even_where_the_score_would_pass() {
    let mut run = Run::new(&face(128, 0));
    let (owner, thief) = (
        padded(&run.probe(&face(128, 0))),
        padded(&run.probe(&face(128, 1))),
    );
    assert_eq!(run.cheat(&owner, Tricks::default()), Ok(true));
    let mac_key = Share::of_platform(&SHARE_SEED, 128).0;
    for (probe, shift) in [(&thief, 16_384), (&owner, 1)] {
        // Only with α can the MAC follow.
        let guesses = [
            (0.into(), false),
            (mac_key + 1.into(), false),
            (mac_key, true),
        ];
        for (guess, accepted) in guesses {
            let shifted = |sums: &mut Sums| {
                *sums.score = *sums.score + shift.into();
                *sums.mac = *sums.mac + guess * shift.into();
            };
            let tricks = Tricks {
                sums: Some(&shifted),
                ..Tricks::default()
            };
            assert_eq!(run.cheat(probe, tricks), Ok(accepted));
        }
    }
}

#[test]
fn a_probe_of_another_length_fails() {
    let enrolled = face(128, 0);
    let mut run = Run::new(&enrolled);
    let template = run.template.model.encode_template(&enrolled).unwrap();
    let strangers = (1..).map(|seed| run.probe(&face(128, seed)));
    let stretched = |probe: Vector| Vec::from_iter(probe.iter().map(|value| 6 * value));
    let long = strangers
        .map(stretched)
        .find(|long| score(long, &template) >= LEAST_SCORE);
    let long = [&long.unwrap()[..], &[0; 4]].concat();
    assert_eq!(run.cheat(&long, Tricks::default()), Ok(false));

    let owner = run.probe(&enrolled);
    for error in [-1, 1] {
        let padded = [
            &owner[..],
            &slack((16_384 - score(&owner, &owner) + error).abs()),
        ]
        .concat();
        assert_eq!(run.cheat(&padded, Tricks::default()), Ok(false));
    }
}

#[test]
fn different_probes_in_different_products_fail() {
    let mut run = Run::new(&face(128, 0));
    let owner = padded(&run.probe(&face(128, 0)));
    // The OTs carry a long probe, and the proof is made for a true one.
    let long = Vec::from_iter(owner.iter().map(|value| 2 * value));
    let tricks = Tricks {
        numbers: Some(&owner),
        ..Tricks::default()
    };
    assert_eq!(run.cheat(&long, tricks), Ok(false));

    // The device's own product for the score, or that for its MAC, has the long probe.
    let (share, extra) = (&run.template.share, elements(&owner));
    let [score, mac] = [&share.values, &share.macs].map(|own| inner_product(&extra, own));
    let mixes: [Alter<Sums>; 2] = [&|sums| *sums.score = *sums.score + score, &|sums| {
        *sums.mac = *sums.mac + mac
    }];
    for mix in mixes {
        let tricks = Tricks {
            sums: Some(mix),
            ..Tricks::default()
        };
        assert_eq!(run.cheat(&owner, tricks), Ok(false));
    }
}

#[test]
fn a_guessed_label_fails() {
    let mut run = Run::new(&face(128, 0));
    let [owner, thief] = [0, 1].map(|seed| padded(&run.probe(&face(128, seed))));
    let guesses: [Alter<[u8; 16]>; 3] = [
        &|label| label[0] ^= 1,
        &|label| label[15] ^= 128,
        &|label| *label = [0; 16],
    ];
    for guess in guesses {
        for probe in [&owner, &thief] {
            let tricks = Tricks {
                label: Some(guess),
                ..Tricks::default()
            };
            assert_eq!(run.cheat(probe, tricks), Ok(false));
        }
    }
}

#[test]
fn a_recorded_login_does_not_fit_a_new_attempt() {
    let mut run = Run::new(&face(128, 0));
    assert_eq!(run.log_in(&run.probe(&face(128, 0))), Ok(true));
    let [multiply, compare, decide] = [1, 2, 3].map(|at| run.traffic[at][0].clone());
    let Ok(Request {
        step: Step::Decide { evidence, .. },
        ..
    }) = wire::decode(&decide)
    else {
        panic!("a login ends with `decide`")
    };
    assert_eq!(run.log_in(&run.probe(&face(128, 1))), Ok(false));
    let compared: Compared = wire::decode(&run.traffic[5][1]).unwrap();
    let verdict = platform::decide(&[2; 32], compared.circuit.continuation, evidence);
    assert_eq!(verdict, Ok(false));

    // The link's row would refuse this first.
    run.platform.answer(&multiply).unwrap();
    for request in [compare, decide] {
        assert_eq!(run.platform.answer(&request), Err(Error::BrokenSeal));
    }
}

#[test]
fn the_platforms_share_and_a_link_are_not_enough_to_log_in() {
    let mut run = Run::new(&face(128, 0));
    let (mac_key, known) = Share::of_platform(&SHARE_SEED, 128);
    // With these, a thief makes the stored share one of a template of its own.
    let own = elements(&run.template.model.encode_template(&face(128, 1)).unwrap());
    for (at, &value) in own.iter().enumerate() {
        run.template.share.values[at] = value - known.values[at];
        run.template.share.macs[at] = mac_key * value - known.macs[at];
    }
    let probe = run.probe(&face(128, 1));
    assert_eq!(run.log_in(&probe), Ok(true));
    run.key = DeviceKey([8; 32].into());
    assert_eq!(run.log_in(&probe), Err(Error::WrongSignature));
}

#[test]
fn enrolments_traffic_and_the_later_state_do_not_give_the_template() {
    let run = Run::new(&face(128, 0));
    let template = run.template.model.encode_template(&face(128, 0)).unwrap();
    let [request, reply] = &run.traffic[0];
    let Ok(Request {
        step: Step::Share { transfer, .. },
        ..
    }) = wire::decode(request)
    else {
        panic!("an enrolment begins with `share`")
    };
    let right_bits = |stored: &[u8]| {
        let (.., keys): (EntryId, u64, bool, u32, &[u8]) = wire::decode(stored).unwrap();
        let context = purpose(GRANT, "share").context(transfer.link, transfer.number);
        let keys = ReceiverLink::from_bytes(keys).unwrap();
        let read = keys.read_choices(&context, 1_024, transfer.request);
        byte_bits(&template)
            .zip(read)
            .filter(|(bit, read)| bit == read)
            .count()
    };
    assert_eq!(right_bits(&run.earlier_link), 1_024);
    assert!((448..=576).contains(&right_bits(&wire::encode(&run.link))));

    let [sent, _]: [Shared; 2] = wire::decode(reply).unwrap();
    let shifts = unpack(sent.shifts, 128).unwrap();
    let is_small = |element: Element| (element + 128.into()).is_under(256.into());
    for (&own, &shift) in run.template.share.values.iter().zip(shifts.iter()) {
        assert!(
            ![own, shift, own + shift, own - shift]
                .into_iter()
                .any(is_small)
        );
    }
}

#[test]
fn an_attesters_shares_open_only_for_their_owners() {
    let (mut run, platform_secret) = (Run::new(&face(128, 0)), [9; 32]);
    let invitation = Invitation::new(
        &run.key,
        model(128),
        &enrolment::envelope_key(&platform_secret),
    )
    .unwrap();
    let request = attestation::Invitation::Ot(invitation).to_bytes();
    let invitation = attestation::Invitation::from_bytes(&request).unwrap();
    let answer = invitation.attest(&face(128, 1), (WHO.0, &[10; 32]), &[11; 32]);
    let Ok(Attestation::Ot(attested)) = Attestation::from_bytes(&answer.unwrap().to_bytes()) else {
        panic!("the answer has the request's protocol")
    };
    assert!(attested.open(&DeviceKey([8; 32].into())).is_err());
    let seed = |user, secret| enrolment::attested_seed(&attested.enrolment, (user, GRANT), secret);
    assert_eq!(seed(WHO.0, &[8; 32]), Err(Error::BrokenSeal));
    assert_eq!(seed("other", &platform_secret), Err(Error::BrokenSeal));

    run.platform.seed = *seed(WHO.0, &platform_secret).unwrap().unwrap();
    run.template = attested.open(&run.key).unwrap();
    for (seed, accepted) in [(0, false), (1, true)] {
        assert_eq!(run.log_in(&run.probe(&face(128, seed))), Ok(accepted));
    }
}
