//! How both sides come by their shares of a template.
//!
//! The platform's share follows from a seed. A device that enrols itself gets the other by OT, so
//! that neither travels. An attester, who has seen the face, makes both and seals each to its owner.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use veilway_ot::ReceiverKeys;
use veilway_ot::field::{Element, Factor};
use zeroize::Zeroizing;

use super::share::{Share, pack, unpack};
use super::{DeviceKey, DeviceTemplate, Elements, byte_bits, elements, purpose};
use crate::envelope::{self, Identity, Recipient, XWingKey};
use crate::face::messages::{Shared, Step, request};
use crate::face::{Enrolment, Model, Vector};
use crate::link::device::Link;
use crate::link::messages::Transfer;
use crate::link::platform::LinkKeys;
use crate::{EntryId, Error, Result, Seed, derive, wire};

/// Where the platform's seed comes from. It is an [`Enrolment`]'s `template`.
#[derive(Serialize, Deserialize)]
enum Origin {
    /// The grant on which the device has taken `share`.
    Grant(EntryId),
    /// An attester's envelope.
    Attester(ByteBuf),
}

/// Waits for the device's share.
pub struct Sharing {
    enrolment: Enrolment,
    model: Model,
    keys: ReceiverKeys,
}

impl Sharing {
    /// The request for `share`. The seed must be fresh.
    pub fn new(
        (key, model): (&DeviceKey, &Model),
        (user, grant): (&str, EntryId),
        embedding: &[f64],
        link: &mut Link,
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        let template = model.encode_template(embedding)?;
        let mut choices = Zeroizing::new(Vec::with_capacity(Factor::Byte.bits() * template.len()));
        choices.extend(byte_bits(&template));
        let requested = link.request(purpose(grant, "share"), seed, &choices);
        let origin = wire::encode(&Origin::Grant(grant));
        let enrolment = Enrolment::new(model, key.public_key().into(), origin);
        let step = Step::Share {
            grant,
            enrolment: enrolment.clone(),
            transfer: requested.message(),
        };
        let request = request(user, step);
        let state = Self {
            enrolment,
            model: model.clone(),
            keys: requested.keys,
        };
        Ok((state, request))
    }

    /// Takes the reply. Store the template, and then have the enrolment confirmed.
    pub fn finish(self, reply: &[u8]) -> Result<(Enrolment, DeviceTemplate)> {
        let [values, macs]: [Shared; 2] = wire::decode(reply)?;
        let factors = vec![Factor::Byte; self.model.mean.len()];
        let receive = |keys: ReceiverKeys, shared: Shared| -> Result<Elements> {
            let products = keys.receive_products(&factors, shared.corrections)?;
            let shifts = unpack(shared.shifts, factors.len())?;
            Ok(combine(&products, &shifts, |product, shift| {
                product - shift
            }))
        };
        let [value_keys, mac_keys] = self.keys.split();
        let share = Share {
            values: receive(value_keys, values)?,
            macs: receive(mac_keys, macs)?,
        };
        let template = DeviceTemplate {
            model: self.model,
            profile: self.enrolment.profile(),
            share,
        };
        Ok((self.enrolment, template))
    }
}

/// Answers `share`, with the products t_i·1 and t_i·α. `seed` is the platform's for this grant.
///
/// The caller must have claimed the grant's step for this very request, and the link for its
/// transfer. Two templates shared against one seed would give α away.
pub fn share(
    (grant, seed): (EntryId, &Seed),
    values: usize,
    link: &LinkKeys,
    transfer: &Transfer,
) -> Result<Vec<u8>> {
    let count = Factor::Byte.bits() * values;
    let [value_keys, mac_keys] = link
        .check(purpose(grant, "share"), count, transfer)?
        .split();
    let (mac_key, share) = Share::of_platform(seed, values);
    let parts = [
        (value_keys, Element::from(1), &share.values),
        (mac_keys, mac_key, &share.macs),
    ];
    let parts = parts.map(|(keys, value, own)| {
        let mut corrections = Vec::new();
        let pads = keys.send_products(&vec![(Factor::Byte, value); values], &mut corrections);
        (
            corrections,
            pack(&combine(&pads, own, |pad, own| pad + own)),
        )
    });
    Ok(wire::encode(&parts.each_ref().map(
        |(corrections, shifts)| Shared {
            corrections,
            shifts,
        },
    )))
}

/// The seed that the platform stores: the one in an attester's envelope to `platform`, or `None`
/// for the one with which it has answered `share` on `grant`.
pub fn attested_seed(
    enrolment: &Enrolment,
    (user, grant): (&str, EntryId),
    platform: &Seed,
) -> Result<Option<Zeroizing<Seed>>> {
    match wire::decode(&enrolment.template)? {
        Origin::Grant(shared_on) if shared_on == grant => Ok(None),
        Origin::Grant(_) => Err(Error::Malformed),
        Origin::Attester(sealed) => {
            let context = envelope_context(Some(user), &enrolment.key, &enrolment.digest);
            let seed = Identity::new(platform).open_x_wing(&context, &sealed)?;
            wire::decode(&seed).map(Some)
        }
    }
}

/// What an attester must seal the platform's seed to.
pub fn envelope_key(platform: &Seed) -> Vec<u8> {
    Identity::new(platform).x_wing_key().as_bytes().into()
}

/// What it takes to make a template for a device. None of it is secret.
#[derive(Serialize, Deserialize)]
pub struct Invitation {
    key: [u8; 32],
    device_envelope_key: XWingKey,
    platform_envelope_key: XWingKey,
    model: Model,
}

/// An enrolment, and an envelope with its model and the device's share.
#[derive(Serialize, Deserialize)]
pub struct Attestation {
    /// What goes to the platform.
    pub enrolment: Enrolment,
    sealed_share: ByteBuf,
}

impl Invitation {
    /// The invitation of the device that has `key`.
    pub fn new(key: &DeviceKey, model: Model, platform_envelope_key: &[u8]) -> Result<Self> {
        Ok(Self {
            key: key.public_key(),
            device_envelope_key: key.identity().x_wing_key(),
            platform_envelope_key: XWingKey::from_bytes(platform_envelope_key)?,
            model,
        })
    }

    /// Shares `embedding`. The seed must serve this call alone.
    pub(in crate::face) fn attestation(
        self,
        embedding: &[f64],
        user: &str,
        seed: &Seed,
    ) -> Result<Attestation> {
        let model = self.model.checked()?;
        let template = model.encode_template(embedding)?;
        let platform_seed = derive(seed, "platform's share");
        let seal = |owner: &str, user: Option<&str>, key: &XWingKey, plaintext: Vec<u8>| {
            let context = envelope_context(user, &self.key, &model.digest());
            let plaintext = Zeroizing::new(plaintext);
            envelope::seal(
                Recipient::XWing(key),
                &context,
                &plaintext,
                &derive(seed, owner),
            )
            .map(ByteBuf::from)
        };
        let share = wire::encode(&(&model, device_share(&template, &platform_seed)));
        let sealed_share = seal("device", None, &self.device_envelope_key, share)?;
        let platform_seed = wire::encode(&platform_seed);
        let sealed_seed = seal(
            "platform",
            Some(user),
            &self.platform_envelope_key,
            platform_seed,
        )?;
        let origin = wire::encode(&Origin::Attester(sealed_seed));
        Ok(Attestation {
            enrolment: Enrolment::new(&model, self.key.into(), origin),
            sealed_share,
        })
    }
}

impl Attestation {
    /// The device's part, if the invitation was made with this key.
    pub fn open(&self, key: &DeviceKey) -> Result<DeviceTemplate> {
        let context = envelope_context(None, &self.enrolment.key, &self.enrolment.digest);
        let opened = key.identity().open_x_wing(&context, &self.sealed_share)?;
        let (model, share): (Model, Share) = wire::decode(&opened)?;
        let model = model.checked()?;
        if model.digest() != self.enrolment.digest || !share.has_length(model.mean.len()) {
            return Err(Error::Malformed);
        }
        Ok(DeviceTemplate {
            model,
            profile: self.enrolment.profile(),
            share,
        })
    }
}

fn device_share(template: &Vector, platform_seed: &Seed) -> Share {
    let (mac_key, platform) = Share::of_platform(platform_seed, template.len());
    let template = elements(template);
    Share {
        values: combine(&template, &platform.values, |value, theirs| value - theirs),
        macs: combine(&template, &platform.macs, |value, theirs| {
            mac_key * value - theirs
        }),
    }
}

/// The platform's names the user. A thief could otherwise enrol it as one whose attempts are free.
fn envelope_context(user: Option<&str>, key: &[u8], model: &[u8; 32]) -> Vec<u8> {
    wire::encode(&("veilway face 2 share", user, key, model))
}

fn combine(
    left: &[Element],
    right: &[Element],
    both: impl Fn(Element, Element) -> Element,
) -> Elements {
    let pairs = left.iter().zip(right);
    Elements::new(pairs.map(|(&left, &right)| both(left, right)).collect())
}
