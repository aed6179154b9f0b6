//! What each side keeps of a template. Alone, it is independent of the face.

use ed25519_dalek::SigningKey;
use serde::{Deserialize, Serialize};
use veilway_ot::field::Element;
use zeroize::Zeroizing;

use super::Elements;
use crate::envelope::Identity;
use crate::face::{Model, Profile};
use crate::{Error, Result, Seed, derive};

/// One side's share of each t_i, and of each α·t_i.
#[derive(Serialize, Deserialize)]
pub(super) struct Share {
    #[serde(with = "stored")]
    pub values: Elements,
    #[serde(with = "stored")]
    pub macs: Elements,
}

impl Share {
    /// α and the platform's share, for which it stores only `seed`.
    pub fn of_platform(seed: &Seed, values: usize) -> (Element, Self) {
        let share = Self {
            values: expand(seed, "values", values),
            macs: expand(seed, "macs", values),
        };
        (expand(seed, "mac key", 1)[0], share)
    }

    pub fn has_length(&self, values: usize) -> bool {
        self.values.len() == values && self.macs.len() == values
    }
}

/// What a device keeps of a template.
#[derive(Serialize, Deserialize)]
pub struct DeviceTemplate {
    /// What encoded it.
    pub model: Model,
    /// Its enrolment's.
    pub profile: Profile,
    pub(super) share: Share,
}

/// A user's secret on one device. It signs each probe, and opens what an attester has sealed.
#[derive(Serialize, Deserialize)]
pub struct DeviceKey(pub Zeroizing<Seed>);

impl DeviceKey {
    /// What the platform stores with a template.
    pub fn public_key(&self) -> [u8; 32] {
        self.signing().verifying_key().to_bytes()
    }

    pub(super) fn signing(&self) -> SigningKey {
        SigningKey::from_bytes(&derive(&self.0, "probes"))
    }

    pub(super) fn identity(&self) -> Identity {
        Identity::new(&derive(&self.0, "attestations"))
    }
}

/// Uniform elements, independent for each purpose.
pub(super) fn expand(seed: &Seed, purpose: &str, count: usize) -> Elements {
    let mut numbers = Zeroizing::new(vec![[0; 16]; count]);
    let hasher = Zeroizing::new(blake3::Hasher::new_keyed(&derive(seed, purpose)));
    Zeroizing::new(hasher.finalize_xof()).fill(numbers.as_flattened_mut());
    let element = |number: &[u8; 16]| Element::reduce(u128::from_le_bytes(*number));
    Elements::new(numbers.iter().map(element).collect())
}

pub(super) fn pack(elements: &[Element]) -> Zeroizing<Vec<u8>> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(elements.len() * Element::BYTES));
    bytes.extend(elements.iter().flat_map(|element| element.to_bytes()));
    bytes
}

pub(super) fn unpack(bytes: &[u8], count: usize) -> Result<Elements> {
    if bytes.len() != count * Element::BYTES {
        return Err(Error::Malformed);
    }
    let elements = bytes.as_chunks().0.iter().copied().map(Element::from_bytes);
    Ok(Elements::new(elements.collect()))
}

mod stored {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{Element, Elements, pack, unpack};

    pub fn serialize<S: Serializer>(elements: &Elements, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&pack(elements))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Elements, D::Error> {
        let bytes: &[u8] = Deserialize::deserialize(from)?;
        unpack(bytes, bytes.len() / Element::BYTES).map_err(D::Error::custom)
    }
}
