//! How a provider shows that its keys are its own, and follow from those that it had before.
//!
//! Its signing key signs both its encryption keys. At a rotation, the last signing key signs the next:
//! that is a handover. A certificate is the first signature, and the handovers that led there.
//!
//! No certificate without an X-Wing key is valid, so there is none to replay in place of one with.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::envelope::{self, Address, Identity, XWingKey};
use crate::{Error, Result, wire};

/// The rotations that a certificate reaches back.
pub const MAX_HANDOVERS: usize = 100;

const ENCRYPTION_KEYS: &[u8] = b"veilway provider 2 encryption keys";
const HANDOVER: &[u8] = b"veilway provider 1 handover";

/// An Ed25519 public key.
pub type SigningKey = [u8; 32];

#[derive(Serialize, Deserialize)]
struct Certificate {
    /// The X25519 key, and then the X-Wing key.
    signed_keys: ByteBuf,
    /// The newest first.
    handovers: Vec<Handover>,
}

impl Certificate {
    fn new(identity: &Identity, handovers: Vec<Handover>) -> Self {
        let x_wing_key = identity.x_wing_key();
        let keys = [&identity.address.encryption_key, x_wing_key.as_bytes()].concat();
        Self {
            signed_keys: identity.sign(&context(&handovers), &keys).into(),
            handovers,
        }
    }
}

/// The signature covers the handovers, so that nobody can cut them off and strand devices.
fn context(handovers: &[Handover]) -> Vec<u8> {
    [ENCRYPTION_KEYS, &wire::encode(&handovers)].concat()
}

#[derive(Clone, Serialize, Deserialize)]
struct Handover {
    last: SigningKey,
    signed_next: ByteBuf,
}

impl Handover {
    fn leads_to(&self, next: &SigningKey) -> bool {
        // Comparing first spares a search a signature check for each wrong candidate.
        self.signed_next.ends_with(next)
            && envelope::verify(&self.last, HANDOVER, &self.signed_next)
                .is_ok_and(|key| key == next)
    }
}

/// The handover from `last` to `next`.
pub fn hand_over(last: &Identity, next: &SigningKey) -> Vec<u8> {
    wire::encode(&Handover {
        last: last.address.signing_key,
        signed_next: last.sign(HANDOVER, next).into(),
    })
}

/// The certificate of `identity`, with those of `handovers` that lead to it.
pub fn certify(identity: &Identity, handovers: &[impl AsRef<[u8]>]) -> Result<Vec<u8>> {
    let candidates = handovers.iter().map(|one| wire::decode(one.as_ref()));
    let candidates: Vec<Handover> = candidates.collect::<Result<_>>()?;
    let leading_to = |key: &SigningKey| candidates.iter().find(|one| one.leads_to(key));
    let address = &identity.address;
    let chain = std::iter::successors(leading_to(&address.signing_key), |handover| {
        leading_to(&handover.last)
    });
    let handovers = chain.take(MAX_HANDOVERS).cloned().collect();
    Ok(wire::encode(&Certificate::new(identity, handovers)))
}

/// What a certificate shows of an address.
#[derive(Debug, PartialEq, Eq)]
pub struct Certified {
    /// The signing keys that it follows from, its own included.
    pub lineage: Vec<SigningKey>,
    /// Its holder's X-Wing key.
    pub x_wing_key: XWingKey,
}

/// Checks a certificate.
pub fn check(address: &Address, certificate: &[u8]) -> Result<Certified> {
    let certificate: Certificate = wire::decode(certificate)?;
    if certificate.handovers.len() > MAX_HANDOVERS {
        return Err(Error::Malformed);
    }
    let context = context(&certificate.handovers);
    let keys = envelope::verify(&address.signing_key, &context, &certificate.signed_keys)?;
    let x_wing_key = x_wing_key_in(keys, address)?;
    let mut lineage = vec![address.signing_key];
    for handover in certificate.handovers {
        if !handover.leads_to(&lineage[lineage.len() - 1]) {
            return Err(Error::WrongSignature);
        }
        lineage.push(handover.last);
    }
    Ok(Certified {
        lineage,
        x_wing_key,
    })
}

/// The X-Wing key of a certificate that has passed [`check`] before. It verifies no signature.
pub fn x_wing_key(address: &Address, certificate: &[u8]) -> Result<XWingKey> {
    let certificate: Certificate = wire::decode(certificate)?;
    let keys = certificate.signed_keys.get(envelope::SIGNATURE_BYTES..);
    x_wing_key_in(keys.ok_or(Error::Malformed)?, address)
}

fn x_wing_key_in(keys: &[u8], address: &Address) -> Result<XWingKey> {
    let rest = keys.strip_prefix(&address.encryption_key);
    XWingKey::from_bytes(rest.ok_or(Error::WrongSignature)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rotations(count: u8) -> (Vec<Identity>, Vec<Vec<u8>>) {
        let identities = Vec::from_iter((0..=count).map(|seed| Identity::new(&[seed; 32])));
        let handovers = (identities.windows(2))
            .map(|pair| hand_over(&pair[0], &pair[1].address.signing_key))
            .collect();
        (identities, handovers)
    }

    fn lineage(address: &Address, certificate: &[u8]) -> Result<Vec<SigningKey>> {
        check(address, certificate).map(|certified| certified.lineage)
    }

    #[test]
    fn nobody_else_can_swap_or_strip_the_x_wing_key() {
        let [owner, thief] = [1, 9].map(|seed| Identity::new(&[seed; 32]));
        let honest = certify(&owner, &[[]; 0]).unwrap();
        let certified = check(&owner.address, &honest).unwrap();
        assert_eq!(certified.x_wing_key, owner.x_wing_key());
        for planted in [thief.x_wing_key().as_bytes(), &[]] {
            let mut forged: Certificate = wire::decode(&honest).unwrap();
            forged.signed_keys.truncate(envelope::SIGNATURE_BYTES + 32);
            forged.signed_keys.extend(planted);
            let found = check(&owner.address, &wire::encode(&forged));
            assert_eq!(found, Err(Error::WrongSignature));
        }
    }

    #[test]
    fn a_lineage_reaches_back_to_a_gap_or_to_the_limit() {
        let (identities, handovers) = rotations(MAX_HANDOVERS as u8 + 5);
        let newest = &identities[identities.len() - 1];
        let keys = Vec::from_iter(identities.iter().rev().map(|one| one.address.signing_key));
        let reach = |handovers: &[Vec<u8>]| {
            lineage(&newest.address, &certify(newest, handovers).unwrap()).unwrap()
        };
        assert_eq!(reach(&handovers), keys[..=MAX_HANDOVERS]);
        let mut with_gap = handovers.clone();
        with_gap.remove(handovers.len() - 3);
        assert_eq!(reach(&with_gap), keys[..3]);
    }

    #[test]
    fn nobody_else_can_name_an_encryption_key_or_a_successor() {
        let (identities, handovers) = rotations(1);
        let (owner, thief) = (&identities[1], Identity::new(&[9; 32]));
        let honest = certify(owner, &handovers).unwrap();
        let swapped = Address {
            encryption_key: thief.address.encryption_key,
            ..owner.address
        };
        assert_eq!(lineage(&swapped, &honest), Err(Error::WrongSignature));

        let mut cut: Certificate = wire::decode(&honest).unwrap();
        cut.handovers.clear();
        assert_eq!(
            lineage(&owner.address, &wire::encode(&cut)),
            Err(Error::WrongSignature)
        );

        let self_made = Handover {
            last: owner.address.signing_key,
            signed_next: thief.sign(HANDOVER, &thief.address.signing_key).into(),
        };
        for handover in [self_made, wire::decode(&handovers[0]).unwrap()] {
            let forged = wire::encode(&Certificate::new(&thief, vec![handover]));
            assert_eq!(lineage(&thief.address, &forged), Err(Error::WrongSignature));
        }
    }
}
