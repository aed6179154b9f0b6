//! The device's side of a login. Each step returns the next state and its request.

use ed25519_dalek::Signer;
use veilway_ot::ReceiverKeys;
use veilway_ot::field::{Element, Factor};
use zeroize::Zeroizing;

use super::comparison::{CIRCUIT, PLATFORM_BITS};
use super::share::{Share, expand};
use super::{
    DeviceKey, DeviceTemplate, Elements, Evidence, SLACK_VALUES, byte_bits, elements, factors,
    inner_product, multiply_purpose, purpose, statement,
};
use crate::error::require;
use crate::face::messages::{Compared, Multiplied, Step, request};
use crate::face::model::{SQUARED_LENGTH, squared_length};
use crate::face::{Vector, garbled};
use crate::link::device::Link;
use crate::{EntryId, Result, Seed, check_text, wire};

/// Waits for the products.
pub struct Multiplying<'a> {
    user: &'a str,
    share: &'a Share,
    /// The probe, the slack, and the proof's mask r.
    pub(super) numbers: Elements,
    keys: ReceiverKeys,
}

/// What the products have given the device.
pub(super) struct Sums {
    /// U = ΣM² + M_r. With W, it shows the squared length of the probe and the slack.
    pub squares: Element,
    /// W = 2ΣM·x + r, which is uniform whatever the platform has sent.
    pub cross_terms: Element,
    pub score: Zeroizing<Element>,
    pub mac: Zeroizing<Element>,
}

/// Waits for the circuit.
pub struct Comparing<'a> {
    user: &'a str,
    entry: EntryId,
    sums: Sums,
    keys: ReceiverKeys,
}

impl<'a> Multiplying<'a> {
    /// `probe` must come from [`crate::face::Model::encode_probe`], and `seed` must be fresh.
    pub fn new(
        enrolled @ (_, template): (&DeviceKey, &'a DeviceTemplate),
        who: (&'a str, &str),
        probe: &Vector,
        link: &mut Link,
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        check_text("a nonce", who.1)?;
        let lacking = SQUARED_LENGTH - squared_length(probe);
        require(
            lacking >= 0 && template.share.has_length(probe.len()),
            || "the probe does not fit the template".into(),
        )?;
        let padded = Vector::new([&probe[..], &slack(lacking)].concat());
        Ok(Self::with_slack(enrolled, who, &padded, link, seed))
    }

    pub(super) fn with_slack(
        (key, template): (&DeviceKey, &'a DeviceTemplate),
        who @ (user, nonce): (&'a str, &str),
        padded: &[i16],
        link: &mut Link,
        seed: &Seed,
    ) -> (Self, Vec<u8>) {
        let mask = expand(seed, "proof's mask", 1);
        let count = Factor::Byte.bits() * padded.len() + Element::BITS;
        let mut choices = Zeroizing::new(Vec::with_capacity(count));
        choices.extend(byte_bits(padded).chain(mask[0].bits()));
        let requested = link.request(multiply_purpose(who), seed, &choices);
        let (profile, transfer) = (template.profile, requested.message());
        let signature = key.signing().sign(&statement(who, &profile, &transfer));
        let step = Step::Multiply {
            profile,
            nonce,
            transfer,
            signature: &signature.to_bytes(),
        };
        let request = request(user, step);
        let state = Self {
            user,
            share: &template.share,
            numbers: Elements::new([&elements(padded)[..], &mask].concat()),
            keys: requested.keys,
        };
        (state, request)
    }

    /// Takes the reply to `multiply`, and returns the request for `compare`. The seed must be fresh.
    pub fn next(
        self,
        reply: &[u8],
        link: &mut Link,
        seed: &Seed,
    ) -> Result<(Comparing<'a>, Vec<u8>)> {
        let (user, multiplied) = (self.user, wire::decode(reply)?);
        let sums = self.sums(&multiplied)?;
        Ok(Comparing::new(user, &multiplied, sums, link, seed))
    }

    pub(super) fn sums(self, multiplied: &Multiplied) -> Result<Sums> {
        let values = self.share.values.len();
        let (factors, [length_keys, score_keys, mac_keys]) = (factors(values), self.keys.split());

        let products = length_keys.receive_products(&factors, multiplied.length_corrections)?;
        let (padded, mask) = self.numbers.split_at(values + SLACK_VALUES);
        let (products, mask_product) = products.split_at(padded.len());

        let sum = |keys: ReceiverKeys, corrections, own: &[Element]| -> Result<_> {
            let products = keys.receive_products(&factors[..values], corrections)?;
            let theirs: Element = products.iter().copied().sum();
            Ok(Zeroizing::new(theirs + inner_product(padded, own)))
        };
        Ok(Sums {
            squares: inner_product(products, products) + mask_product[0],
            cross_terms: Element::from(2) * inner_product(products, padded) + mask[0],
            score: sum(score_keys, multiplied.score_corrections, &self.share.values)?,
            mac: sum(mac_keys, multiplied.mac_corrections, &self.share.macs)?,
        })
    }
}

impl<'a> Comparing<'a> {
    pub(super) fn new(
        user: &'a str,
        multiplied: &Multiplied,
        sums: Sums,
        link: &mut Link,
        seed: &Seed,
    ) -> (Self, Vec<u8>) {
        let (entry, choices) = (
            multiplied.entry,
            Zeroizing::new(Vec::from_iter(sums.score.bits())),
        );
        let requested = link.request(purpose(entry, "compare"), seed, &choices);
        let step = Step::Compare {
            entry,
            continuation: multiplied.continuation,
            cross_terms: sums.cross_terms.to_bytes(),
            transfer: requested.message(),
        };
        let request = request(user, step);
        let state = Self {
            user,
            entry,
            sums,
            keys: requested.keys,
        };
        (state, request)
    }

    /// Takes the reply to `compare`, and returns the request for `decide`.
    pub fn next(self, reply: &[u8]) -> Result<Vec<u8>> {
        let (user, entry, compared): (_, _, Compared) =
            (self.user, self.entry, wire::decode(reply)?);
        let step = Step::Decide {
            entry,
            continuation: compared.circuit.continuation,
            evidence: self.evidence(&compared)?.hash().into(),
        };
        Ok(request(user, step))
    }

    pub(super) fn evidence(self, compared: &Compared) -> Result<Evidence> {
        let [label_keys, mac_keys] = self.keys.split();
        let label = garbled::evaluate(&CIRCUIT, PLATFORM_BITS, label_keys, &compared.circuit)?;
        let product = mac_keys.receive_products(&[Factor::Element], compared.mac_corrections)?;
        Ok(Evidence {
            label,
            mac: product[0] - *self.sums.mac,
            squares: self.sums.squares,
        })
    }
}

/// Four signed bytes whose squares sum to `lacking`, which is at most 128². Lagrange showed that
/// there always are.
pub(super) fn slack(lacking: i32) -> [i16; SLACK_VALUES] {
    fn fill(values: &mut [i16], sum: i32) -> bool {
        let Some((first, rest)) = values.split_first_mut() else {
            return sum == 0;
        };
        // The largest comes first, and so is at least an even part of the sum.
        let smallest = (sum / (rest.len() as i32 + 1)).isqrt();
        (smallest..=sum.isqrt()).rev().any(|value| {
            // A byte holds −128, and not 128.
            *first = -value as i16;
            fill(rest, sum - value * value)
        })
    }
    let mut values = [0; SLACK_VALUES];
    assert!(fill(&mut values, lacking), "four squares are enough");
    values
}
