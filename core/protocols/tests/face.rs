//! Logins against plain arithmetic, and a thief who has the phone and its real key.

use std::sync::LazyLock;

use num_bigint::BigUint;
use veilway_blocks::{Block, Prg};
use veilway_joye_libert::{Error as Refusal, Probe, SecretKey, Template};
use veilway_protocols::face::device::{Probing, Releasing};
use veilway_protocols::face::messages::{
    Blinded, CheckedCircuit, Request, Step, context, label_hash,
};
use veilway_protocols::face::platform::{self, Enrolled};
use veilway_protocols::face::{Invitation, Model};
use veilway_protocols::{Error, Result, wire};

const VALUES: usize = 128;
const THRESHOLD: u16 = 18_581;
const WHO: (&str, &str) = ("user", "nonce");
const WRONG_PROOF: Error = Error::JoyeLibert(Refusal::WrongProof);

static KEY: LazyLock<SecretKey> = LazyLock::new(|| SecretKey::generate(&[1; 32]));

fn model() -> Model {
    Model {
        name: "test".into(),
        mean: vec![0.0; VALUES],
        radius: 800.0,
    }
}

fn embedding(person: u8) -> Vec<f64> {
    let draws = Prg::new(Block::from([person; 16])).blocks(VALUES);
    Vec::from_iter(draws.iter().map(|draw| f64::from(draw.to_bytes()[0] as i8)))
}

fn face(person: u8) -> Vec<i16> {
    model().encode(&embedding(person)).unwrap().to_vec()
}

fn distance(t: &[i16], p: &[i16]) -> u32 {
    t.iter()
        .zip(p)
        .map(|(t, p)| i32::from(t - p).pow(2) as u32)
        .sum()
}

/// The platform's side of one attempt on person 0's template.
struct Attempt {
    key: Vec<u8>,
    template: Vec<u8>,
    secret: [u8; 32],
    threshold: u16,
}

impl Attempt {
    fn new(key: &SecretKey, number: u8) -> Self {
        Self {
            key: key.public_key().to_bytes(),
            template: Template::encrypt(key.public_key(), &face(0), &[2; 32]).unwrap(),
            secret: [number; 32],
            threshold: THRESHOLD,
        }
    }

    fn probe(&self, probe: &[u8]) -> Result<Vec<u8>> {
        let enrolled = Enrolled {
            key: &self.key,
            template: &self.template,
            values: VALUES,
        };
        platform::probe(&enrolled, ([0; 16], &self.secret), WHO, probe, &[])
    }

    fn answer(&self, request: &[u8]) -> Result<Vec<u8>> {
        match wire::decode::<Request>(request)?.step {
            Step::Probe { probe, .. } => self.probe(probe),
            Step::CheckedRelease { transfer, .. } => {
                platform::release(&self.secret, self.threshold, transfer, true)
            }
            Step::PaddedFinish {
                continuation,
                label,
                ..
            } => Ok(vec![
                platform::finish(&self.secret, continuation, label)?.into(),
            ]),
            _ => Err(Error::Malformed),
        }
    }

    /// An honest device's last request.
    fn last_request(&self, probe: &[i16]) -> Result<Vec<u8>> {
        let (state, request) = Probing::new(&KEY, &model(), WHO, probe.to_vec().into(), &[3; 32])?;
        let (state, request) = state.next(&self.answer(&request)?)?;
        state.next(&self.answer(&request)?)
    }

    fn accepts(&self, probe: &[i16]) -> bool {
        self.answer(&self.last_request(probe).unwrap()).unwrap() == [1]
    }

    /// The reply to a well-formed probe, and the masked scores in it.
    fn scores(&self, probe: &[i16]) -> (Vec<u8>, [u128; 2]) {
        let reply = self.probe(&prove(probe)).unwrap();
        let scores = KEY.scores(probe, wire::decode::<Blinded>(&reply).unwrap().scores);
        (reply, *scores.unwrap())
    }

    /// Goes on from the reply to a probe, with scores of the thief's choosing.
    fn accepts_scores(&self, reply: &[u8], scores: [u128; 2]) -> bool {
        let blinded = wire::decode(reply).unwrap();
        let (state, request) = Releasing::new(WHO.0, &blinded, &scores, &[4; 32]).unwrap();
        self.answer(&state.next(&self.answer(&request).unwrap()).unwrap())
            .unwrap()
            == [1]
    }
}

fn prove(probe: &[i16]) -> Vec<u8> {
    KEY.prove(probe, &context(WHO.0, WHO.1), &[5; 32]).unwrap()
}

fn forge(key: &SecretKey, probe: &[u128], alter: impl FnOnce(&mut [u8])) -> Vec<u8> {
    key.prove_unchecked(probe, &context(WHO.0, WHO.1), &[5; 32], alter)
}

fn words(vector: &[i16]) -> Vec<u128> {
    vector.iter().map(|&value| value as u128).collect()
}

fn inverse(odd: u128) -> u128 {
    (0..6).fold(odd, |x, _| {
        x.wrapping_mul(2u128.wrapping_sub(odd.wrapping_mul(x)))
    })
}

#[test]
fn the_decision_turns_exactly_at_the_threshold() {
    for person in 0..3 {
        let score = distance(&face(0), &face(person)) as u16;
        for (threshold, accepted) in [(score, false), (score + 1, true)] {
            let attempt = Attempt {
                threshold,
                ..Attempt::new(&KEY, person)
            };
            assert_eq!(attempt.accepts(&face(person)), accepted);
        }
    }
}

/// The paper's first fault: x² ≡ −c lowers the score by c wherever the template holds the guess.
#[test]
fn a_value_that_wraps_the_score_is_refused() {
    let (template, mut probe) = (words(&face(0)), words(&face(1)));
    let score = |probe: &[u128]| {
        let differences = template.iter().zip(probe).map(|(t, p)| t.wrapping_sub(*p));
        differences.fold(0, |sum: u128, d| sum.wrapping_add(d.wrapping_mul(d)))
    };
    let attempt = Attempt::new(&KEY, 0);
    assert!(attempt.probe(&forge(&KEY, &probe, |_| ())).is_ok());

    let target = 19_999u128.wrapping_neg();
    let root = (3..128).fold(1, |x: u128, bit| {
        x + ((x.wrapping_mul(x) ^ target) >> bit & 1) * (1 << (bit - 1))
    });
    assert!(score(&probe) > THRESHOLD.into());
    probe[0] = template[0].wrapping_add(root);
    assert!(
        score(&probe) < THRESHOLD.into(),
        "unchecked, it would be accepted"
    );
    let mut forged = forge(&KEY, &probe, |_| ());
    assert_eq!(attempt.probe(&forged), Err(WRONG_PROOF));

    // These sums are within the bound, so only the equations can refuse them.
    for sum in forged.rchunks_mut(4).take(128) {
        sum[0] = 1;
    }
    assert_eq!(attempt.probe(&forged), Err(WRONG_PROOF));

    // These sums fit their fields, but are over the bound.
    probe[0] = (1u128 << 30).wrapping_neg();
    assert_eq!(
        attempt.probe(&forge(&KEY, &probe, |_| ())),
        Err(WRONG_PROOF)
    );

    // The equations read no bit above the bound, so only the bound can refuse this sum.
    let mut raised = prove(&face(1));
    raised[Probe::bytes(VALUES) - 4] |= 0x80;
    assert_eq!(attempt.probe(&raised), Err(WRONG_PROOF));
}

/// The second: without the ρ_i, two replies for probes one apart give the second's multiplier.
#[test]
fn two_logins_do_not_reveal_the_multiplier() {
    let (first, mut second) = (face(1), face(1));
    second[0] -= 1;
    let decrypt = |reply: &[u8]| KEY.decrypt(wire::decode::<Blinded>(reply).unwrap().scores);
    let attempt = Attempt::new(&KEY, 1);
    let (reply, [score, norm]) = attempt.scores(&second);
    let (old, new) = (
        decrypt(&Attempt::new(&KEY, 0).scores(&first).0),
        decrypt(&reply),
    );

    let odd = (1..VALUES).find(|&at| old[at] & 1 == 1).unwrap();
    let ratio = new[odd].wrapping_mul(inverse(old[odd]));
    let r = new[0].wrapping_sub(ratio.wrapping_mul(old[0]));
    let shifted = score.wrapping_sub(r.wrapping_mul(r).wrapping_mul(20_000));
    assert!((20_000..20_000 + u32::from(THRESHOLD)).contains(&distance(&face(0), &second)));
    assert!(!attempt.accepts_scores(&reply, [shifted, norm]));
}

/// The third: under the paper's key, with both primes 1 modulo 2^128, a ciphertext of Jacobi symbol
/// 1 can hold two plaintexts. Their two answers would differ by a known multiple of r.
#[test]
fn a_ciphertext_with_two_plaintexts_is_refused() {
    let [p, q] = [&*KEY, &SecretKey::generate(&[6; 32])]
        .map(|key| BigUint::from_bytes_be(&key.to_bytes()[..192]));
    let is_square = |x: &BigUint, prime: &BigUint| x.modpow(&(prime >> 1), prime) == 1u32.into();
    let y = (2u32..)
        .map(BigUint::from)
        .find(|y| !is_square(y, &p) && !is_square(y, &q))
        .unwrap();
    let padded = |x: &BigUint| [vec![0; 384 - x.to_bytes_be().len()], x.to_bytes_be()].concat();
    let key =
        SecretKey::from_bytes(&[p.to_bytes_be(), q.to_bytes_be(), padded(&y)].concat()).unwrap();

    // 1 modulo p, and y² modulo q.
    let twist = (&y * &y - 1u32) * &p * p.modinv(&q).unwrap() + 1u32;
    let split = |ciphertexts: &mut [u8]| {
        let mixed = BigUint::from_bytes_be(&ciphertexts[..384]) * &twist % (&p * &q);
        assert_eq!(is_square(&mixed, &p), is_square(&mixed, &q));
        ciphertexts[..384].copy_from_slice(&padded(&mixed));
    };
    let attempt = Attempt::new(&key, 0);
    assert!(
        attempt
            .probe(&forge(&key, &words(&face(1)), |_| ()))
            .is_ok()
    );
    assert_eq!(
        attempt.probe(&forge(&key, &words(&face(1)), split)),
        Err(WRONG_PROOF)
    );
}

/// The fourth: the average face is the zero vector, and a short one is near every template.
#[test]
fn the_average_face_and_short_probes_are_rejected() {
    for divisor in [1000, 8] {
        let probe = Vec::from_iter(face(1).iter().map(|value| value / divisor));
        assert!(distance(&face(0), &probe) < THRESHOLD.into());
        assert!(!Attempt::new(&KEY, 0).accepts(&probe));
    }
    let fewer = Attempt::new(&KEY, 0).probe(&prove(&face(0)[1..]));
    assert!(matches!(
        fewer,
        Err(Error::JoyeLibert(Refusal::Length { .. }))
    ));
}

#[test]
fn a_proof_of_zeros_is_refused() {
    let (attempt, sums) = (Attempt::new(&KEY, 0), Probe::bytes(VALUES) - 4 * 128);
    for first_zero in [0, VALUES * 384] {
        let mut probe = prove(&face(1));
        probe[first_zero..sums].fill(0);
        assert_eq!(attempt.probe(&probe), Err(Refusal::NotUnit.into()));
    }
}

#[test]
fn a_shifted_score_is_rejected() {
    let attempt = Attempt::new(&KEY, 0);
    let (reply, scores) = attempt.scores(&face(0));
    assert!(attempt.accepts_scores(&reply, scores));
    for shift in [1, u128::MAX, 1 << 16, 1 << 64, 1 << 127] {
        for which in 0..2 {
            let mut shifted = scores;
            shifted[which] = shifted[which].wrapping_add(shift);
            assert!(!attempt.accepts_scores(&reply, shifted));
        }
    }
}

#[test]
fn nothing_of_one_session_serves_another() {
    let (first, second) = (Attempt::new(&KEY, 0), Attempt::new(&KEY, 1));
    let (accepted, scores) = (
        first.last_request(&face(0)).unwrap(),
        first.scores(&face(0)).1,
    );
    assert_eq!(second.answer(&accepted), Err(Error::BrokenSeal));
    assert!(!second.accepts_scores(&second.scores(&face(1)).0, scores));
    for (user, nonce) in [("other", WHO.1), (WHO.0, "other")] {
        let probe = KEY
            .prove(&face(0), &context(user, nonce), &[5; 32])
            .unwrap();
        assert_eq!(second.probe(&probe), Err(WRONG_PROOF));
    }
}

#[test]
fn a_guessed_label_is_refused() {
    let attempt = Attempt::new(&KEY, 0);
    let request = attempt.last_request(&face(1)).unwrap();
    assert_eq!(attempt.answer(&request), Ok(vec![0]));
    for bit in 0..128 {
        let mut guess = request.clone();
        guess[request.len() - 16 + bit / 8] ^= 1 << (bit % 8);
        assert_eq!(attempt.answer(&guess), Err(Error::Undecodable));
    }
}

#[test]
fn a_platform_gets_back_only_one_of_two_labels_that_it_has_committed_to() {
    let attempt = Attempt::new(&KEY, 40);
    let (probed, scores) = attempt.scores(&face(0));
    let blinded = wire::decode(&probed).unwrap();
    let releasing = || Releasing::new(WHO.0, &blinded, &scores, &[4; 32]).unwrap();
    let honest = attempt.answer(&releasing().1).unwrap();
    assert!(releasing().0.next(&honest).is_ok());

    // With other labels for the platform's inputs, the output is a function of the scores.
    let mut other: CheckedCircuit = wire::decode(&honest).unwrap();
    other.circuit.label_seed[0] ^= 1;
    assert_eq!(
        releasing().0.next(&wire::encode(&other)),
        Err(Error::Undecodable)
    );
    let unchecked = wire::decode::<CheckedCircuit>(&honest).unwrap().circuit;
    assert_eq!(
        releasing().0.next(&wire::encode(&unchecked)),
        Err(Error::Malformed)
    );
}

#[test]
fn the_order_of_the_hashes_does_not_give_the_verdict_away() {
    let mut attempt = Attempt::new(&KEY, 41);
    let (probed, scores) = attempt.scores(&face(0));
    let blinded = wire::decode(&probed).unwrap();
    let mut positions = Vec::from_iter((0..12).map(|number| {
        attempt.threshold = THRESHOLD + number;
        let (state, request) = Releasing::new(WHO.0, &blinded, &scores, &[4; 32]).unwrap();
        let reply = attempt.answer(&request).unwrap();
        let finish = state.next(&reply).unwrap();
        assert_eq!(attempt.answer(&finish).unwrap(), [1]);
        let hashes = wire::decode::<CheckedCircuit>(&reply)
            .unwrap()
            .output_hashes;
        hashes[0] == label_hash(finish.last_chunk().unwrap())
    }));
    positions.dedup();
    assert!(positions.len() > 1);
}

#[test]
fn an_attestation_covers_the_user_the_key_the_model_and_the_template() {
    let invitation = Invitation {
        key: KEY.public_key().to_bytes(),
        model: model(),
    };
    let plain = invitation.enrolment(&embedding(0), &[7; 32]).unwrap();
    let attester = ed25519_dalek::SigningKey::from_bytes(&[8; 32])
        .verifying_key()
        .to_bytes();
    let signed = plain.clone().attest("user", &[8; 32]).unwrap();
    assert!(signed.is_attested("user", &attester));

    let mut altered = [signed.clone(), signed.clone(), signed.clone()];
    altered[0].key[9] ^= 1;
    altered[1].digest[9] ^= 1;
    altered[2].template[9] ^= 1;
    let unsigned = [plain.clone(), plain.attest("user", &[9; 32]).unwrap()];
    assert!(
        altered
            .iter()
            .chain(&unsigned)
            .all(|one| !one.is_attested("user", &attester))
    );
    assert!(!signed.is_attested("other", &attester));
}
