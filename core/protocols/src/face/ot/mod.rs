//! Face login by OT, on the link. All arithmetic is mod p = 2^61 − 1.
//!
//! Each side keeps a share of the template t, and of α·t for an α that only the platform has.
//! A login has three steps:
//!
//! 1. `multiply`: one OT for each bit of the probe x gives shares of x·β, ⟨x, t⟩ and α·⟨x, t⟩.
//! 2. `compare`: the device feeds its share of the score to a garbled comparison, and by the same
//!    OTs to a product with α.
//! 3. `decide`: it sends one hash of the output label, of its share of the score's MAC, and of a
//!    proof from x·β that x has its full length.
//!
//! # What leaks
//!
//! Both sides learn yes or no. The two shares together reveal the template. A platform that
//! deviates can read k bits of the probe or the template from each login, with 2^k hashes.

mod comparison;
pub mod device;
pub mod enrolment;
pub mod platform;
mod share;
#[cfg(test)]
mod tests;

use veilway_ot::field::{Element, Factor};
use zeroize::Zeroizing;

pub use share::{DeviceKey, DeviceTemplate};

use super::Profile;
use super::messages::context;
use crate::link::Purpose;
use crate::link::messages::Transfer;
use crate::{EntryId, wire};

type Elements = Zeroizing<Vec<Element>>;

/// The values after a probe's own, which bring its squared length up to exactly 128².
const SLACK_VALUES: usize = 4;

/// A device's numbers in `multiply`: the probe, the slack, and the proof's mask r.
fn factors(values: usize) -> Vec<Factor> {
    let mut factors = vec![Factor::Byte; values + SLACK_VALUES];
    factors.push(Factor::Element);
    factors
}

fn byte_bits(bytes: &[i16]) -> impl Iterator<Item = bool> {
    let bits = |&byte: &i16| (0..Factor::Byte.bits()).map(move |bit| byte >> bit & 1 == 1);
    bytes.iter().flat_map(bits)
}

fn elements(bytes: &[i16]) -> Elements {
    Elements::new(bytes.iter().map(|&byte| i32::from(byte).into()).collect())
}

fn inner_product(left: &[Element], right: &[Element]) -> Element {
    left.iter()
        .zip(right)
        .map(|(&left, &right)| left * right)
        .sum()
}

fn purpose(entry: EntryId, step: &str) -> Purpose<'_> {
    Purpose {
        feature: "face",
        entry,
        step,
    }
}

/// `multiply` has no entry yet, so the user and the nonce stand for one.
fn multiply_purpose((user, nonce): (&str, &str)) -> Purpose<'static> {
    purpose(context(user, nonce).as_chunks().0[0], "multiply")
}

/// What the device's key signs, so that the database and a token are not enough to log in.
fn statement(who: (&str, &str), profile: &Profile, transfer: &Transfer) -> [u8; 32] {
    blake3::derive_key(
        "veilway face 2 probe",
        &wire::encode(&(who, profile, transfer)),
    )
}

/// What the last message is the hash of. So no two failures can be refused differently, and a
/// platform that has sent false corrections must search for what they would have told it.
struct Evidence {
    label: [u8; 16],
    /// σ, the device's side of the MAC's check.
    mac: Element,
    /// U, its side of the length's.
    squares: Element,
}

impl Evidence {
    fn hash(&self) -> blake3::Hash {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key("veilway face 2 evidence"));
        hasher.update(&self.label).update(&self.mac.to_bytes());
        hasher.update(&self.squares.to_bytes()).finalize()
    }
}
