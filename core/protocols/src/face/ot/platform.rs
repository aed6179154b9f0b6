//! The platform's side of a login. Each function answers one step.
//!
//! `secret` is the attempt's, and is the same at each of its steps. The caller must have counted
//! the attempt, must have claimed the step for this very request after answering the one before,
//! and the link for its transfer. It must burn the entry after any error, and leave the link closed.

use veilway_ot::SenderKeys;
use veilway_ot::field::{Element, Factor};
use zeroize::Zeroizing;

use super::comparison::{CIRCUIT, platform_input};
use super::share::{Share, expand, pack, unpack};
use super::{Evidence, factors, inner_product, multiply_purpose, purpose, statement};
use crate::envelope::is_signed;
use crate::face::Profile;
use crate::face::garbled::Garbled;
use crate::face::messages::{Compared, Multiplied};
use crate::face::model::SQUARED_LENGTH;
use crate::link::messages::Transfer;
use crate::link::platform::LinkKeys;
use crate::{EntryId, Error, Result, Seed, derive, sealing, wire};

/// A template, as the platform stores it.
pub struct Enrolled<'a> {
    /// The device's public key.
    pub key: &'a [u8; 32],
    /// Its enrolment's.
    pub profile: &'a Profile,
    /// What α and the platform's share follow from.
    pub seed: &'a Seed,
    /// Their number.
    pub values: usize,
}

/// Multiplies the probe by a fresh β, and by the platform's share.
pub fn multiply(
    enrolled: &Enrolled,
    (entry, secret): (EntryId, &Seed),
    who: (&str, &str),
    (link, transfer): (&LinkKeys, &Transfer),
    signature: &[u8],
) -> Result<Vec<u8>> {
    let statement = statement(who, enrolled.profile, transfer);
    if !is_signed(enrolled.key, &statement, signature) {
        return Err(Error::WrongSignature);
    }
    let factors = factors(enrolled.values);
    let count = factors.iter().map(|factor| factor.bits()).sum();
    let keys = link.check(multiply_purpose(who), count, transfer)?;
    let [length_keys, score_keys, mac_keys] = keys.split();

    let send = |keys: SenderKeys, values: &[Element]| {
        let products = Vec::from_iter(factors.iter().copied().zip(values.iter().copied()));
        let mut corrections = Vec::new();
        (keys.send_products(&products, &mut corrections), corrections)
    };
    let (mac_key, share) = Share::of_platform(enrolled.seed, enrolled.values);
    let (length_pads, length_corrections) = send(length_keys, &vec![beta(secret); factors.len()]);
    let (score_pads, score_corrections) = send(score_keys, &share.values);
    let (mac_pads, mac_corrections) = send(mac_keys, &share.macs);

    let (&mask_pad, pads) = length_pads.split_last().expect("the mask is a factor");
    let [score, mac] = [score_pads, mac_pads].map(|pads| -pads.iter().copied().sum::<Element>());
    let kept = Zeroizing::new([inner_product(pads, pads) + mask_pad, score, mac, mac_key]);
    Ok(wire::encode(&Multiplied {
        entry,
        length_corrections: &length_corrections,
        score_corrections: &score_corrections,
        mac_corrections: &mac_corrections,
        continuation: &sealing::seal(&derive(secret, "sums"), &pack(&*kept)),
    }))
}

/// Garbles the comparison of the score with `threshold`, and works out what a yes must hash to.
pub fn compare(
    (entry, secret): (EntryId, &Seed),
    threshold: u16,
    (link, transfer): (&LinkKeys, &Transfer),
    continuation: &[u8],
    cross_terms: [u8; Element::BYTES],
) -> Result<Vec<u8>> {
    let kept = unpack(&sealing::open(&derive(secret, "sums"), continuation)?, 4)?;
    let (squares, score, mac, mac_key) = (kept[0], kept[1], kept[2], kept[3]);
    let keys = link.check(purpose(entry, "compare"), Element::BITS, transfer)?;
    let [label_keys, mac_keys] = keys.split();
    let input = platform_input(score, threshold);
    let garbled = Garbled::new(&CIRCUIT, &derive(secret, "comparison"), label_keys, &input);
    let mut mac_corrections = Vec::new();
    let pad = mac_keys.send_products(&[(Factor::Element, mac_key)], &mut mac_corrections);

    let (beta, [_, yes]) = (beta(secret), *garbled.outputs);
    let evidence = Evidence {
        label: yes.to_bytes(),
        mac: pad[0] - mac_key * score + mac,
        squares: squares + beta * (Element::from_bytes(cross_terms) - beta * SQUARED_LENGTH.into()),
    };
    let accepted = Zeroizing::new(evidence.hash());
    let continuation = sealing::seal(&derive(secret, "evidence"), accepted.as_bytes());
    Ok(wire::encode(&Compared {
        circuit: garbled.message(&continuation),
        mac_corrections: &mac_corrections,
    }))
}

/// Whether the label means yes, the MAC holds and the probe had its full length. A thief who
/// learned which had failed could shift the score, and search.
pub fn decide(secret: &Seed, continuation: &[u8], evidence: [u8; 32]) -> Result<bool> {
    let accepted = sealing::open(&derive(secret, "evidence"), continuation)?;
    // BLAKE3's digests compare in constant time.
    Ok(blake3::Hash::from(evidence) == accepted[..])
}

fn beta(secret: &Seed) -> Element {
    expand(secret, "beta", 1)[0]
}
