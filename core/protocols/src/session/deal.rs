//! The platform as the dealer of triples, and each device's check of what it dealt.
//!
//! `secret` is that of the deal's ledger entry, which must serve one session.
//!
//! Each side gives the dealer its X-Wing key itself, and then takes its seeds under no other. So
//! that depends on neither the other side's release nor its honesty.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
pub use veilway_gmw::dealer::Plan;
use veilway_gmw::dealer::SequenceSeed;
use zeroize::Zeroizing;

use super::Role;
use super::messages::Dealt;
use crate::envelope::{self, Identity, Recipient, XWingKey};
use crate::error::require;
use crate::{EntryId, Error, Result, Seed, derive, wire};

const CONTEXT: &[u8] = b"veilway deal 1";

/// What triples are wanted for. Both sides know all of it beforehand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    /// The session.
    pub session: EntryId,
    /// The host's and the guest's identity keys.
    pub keys: [[u8; 32]; 2],
    /// The circuit's hash, under a key that the platform lacks.
    pub circuit: [u8; 32],
    /// Its size.
    pub plan: Plan,
}

#[derive(Serialize, Deserialize)]
struct Certificate {
    order: Order,
    /// With a sequence's size, this is that sequence's id.
    entry: EntryId,
    seeds: [ByteBuf; 2],
}

/// Checks that a plan is within its limits.
pub fn check(plan: &Plan) -> Result<()> {
    require(plan.fits(), || {
        format!(
            "a circuit with these triples may have {} AND gates, and {} input bits a side",
            plan.max_gates(),
            Plan::MAX_INPUTS
        )
    })
}

/// One piece of the corrections, for a plan that passed [`check`].
pub fn piece(plan: &Plan, secret: &Seed, piece: usize) -> Result<Vec<u8>> {
    require(piece < plan.pieces(), || {
        "the deal has no such piece".into()
    })?;
    Ok(plan.corrections(&seeds(plan, secret), piece))
}

/// The reply to an order that passed [`check`], and whose keys are those of its session's devices.
///
/// `x_wing_keys` are the host's and the guest's, if they gave any. `ready` is the first [`piece`]
/// of [`Plan::whole`] for this secret, or is empty.
pub fn deal(
    dealer: &Identity,
    order: &Order,
    x_wing_keys: [Option<&XWingKey>; 2],
    entry: EntryId,
    secret: &Seed,
    ready: &[u8],
) -> Result<Vec<u8>> {
    let (plan, seeds) = (&order.plan, seeds(&order.plan, secret));
    let seal = |role: usize| {
        let own = Zeroizing::new(Vec::from_iter(seeds.iter().map(|pair| pair[role])));
        let x_wing_key = x_wing_keys[role];
        let mut asked = wire::encode(order);
        asked.extend(x_wing_key.map_or(&[][..], XWingKey::as_bytes));
        let seed = derive(secret, &format!("envelope {role} {}", blake3::hash(&asked)));
        let recipient = Recipient::best(&order.keys[role], x_wing_key);
        envelope::seal(recipient, CONTEXT, own.as_flattened(), &seed)
    };
    let certificate = Certificate {
        order: order.clone(),
        entry,
        seeds: [seal(0)?.into(), seal(1)?.into()],
    };
    let computed = if ready.len() < plan.piece_bytes(0) {
        piece(plan, secret, 0)?
    } else {
        Vec::new()
    };
    Ok(wire::encode(&Dealt {
        entry,
        certificate: &dealer.sign(CONTEXT, &wire::encode(&certificate)),
        masks: &plan.mask_corrections(&seeds),
        first_piece: ready.get(..plan.piece_bytes(0)).unwrap_or(&computed),
    }))
}

/// A device's seeds, if the dealer made them for this very order, and sealed them to its X-Wing
/// key if it gave that.
pub fn accept(
    certificate: &[u8],
    dealer_key: &[u8; 32],
    order: &Order,
    role: Role,
    identity: &Identity,
    gave_x_wing_key: bool,
) -> Result<Zeroizing<Vec<SequenceSeed>>> {
    let certificate: Certificate =
        wire::decode(envelope::verify(dealer_key, CONTEXT, certificate)?)?;
    if certificate.order != *order {
        return Err(Error::WrongSignature);
    }
    let sealed = &certificate.seeds[role as usize];
    let seeds = match gave_x_wing_key {
        true => identity.open_x_wing(CONTEXT, sealed)?,
        false => identity.open(CONTEXT, sealed)?,
    };
    match seeds.as_chunks() {
        (seeds, []) if seeds.len() == order.plan.sequences().len() => Ok(seeds.to_vec().into()),
        _ => Err(Error::Malformed),
    }
}

fn seeds(plan: &Plan, secret: &Seed) -> Zeroizing<Vec<[SequenceSeed; 2]>> {
    let pair = |size: usize| {
        let both = derive(
            secret,
            &format!("sequence of {size}, MACs {}", plan.authenticated),
        );
        [0, 1].map(|role| both.as_chunks().0[role])
    };
    Zeroizing::new(plan.sequences().into_iter().map(pair).collect())
}
