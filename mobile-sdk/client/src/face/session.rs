//! One call on a face: the protocol's steps, and the files that go with them.

use std::time::Duration;

use veilway_joye_libert::SecretKey;
use veilway_protocols::face::device::Probing;
use veilway_protocols::face::messages::{Step, Verdict, request};
use veilway_protocols::face::{Enrolment, Invitation, Model};
use veilway_protocols::{EntryId, wire};

use super::Face;
use super::keyring::Keyring;
use crate::http::Platform;
use crate::{Error, Result, random};

const STALE_CALIBRATION: &str = "stale-calibration";

pub(super) struct Session<T> {
    pub platform: Platform<T>,
    pub keyring: Keyring,
    pub face: Face,
}

impl<T> Session<T> {
    pub async fn enrol(&self, embedding: &[f64], grant: EntryId) -> Result<()> {
        let attempt = || async {
            let enrolment = self
                .invitation(Some(embedding))
                .await?
                .enrolment(embedding, &random())?;
            self.store(enrolment, grant).await
        };
        match attempt().await {
            Err(error) if error.is_refusal(STALE_CALIBRATION) => attempt().await,
            result => result,
        }
    }

    /// The key and the current model. A bad `embedding` is refused before a key is made.
    pub async fn invitation(&self, embedding: Option<&[f64]>) -> Result<Invitation> {
        let path = format!("/v1/face/models/{}", self.face.model);
        let bytes = self.platform.get(path, None).await?.unwrap_or_default();
        let model = wire::decode::<Model>(&bytes)?.checked()?;
        if let Some(embedding) = embedding {
            model.encode(embedding).map_err(Error::invalid_input)?;
        }
        let key = self.keyring.key_or_new()?.public_key().to_bytes();
        self.keyring.add(&model)?;
        Ok(Invitation { key, model })
    }

    pub async fn store(&self, enrolment: Enrolment, grant: EntryId) -> Result<()> {
        let (key, digest) = (self.keyring.key()?, enrolment.digest);
        let is_ours = key.is_some_and(|key| key.public_key().to_bytes() == enrolment.key);
        if !(is_ours
            && self
                .keyring
                .models()?
                .iter()
                .any(|model| model.digest() == digest))
        {
            return Err(Error::InvalidInput(
                "the attestation answers another request".into(),
            ));
        }
        self.change("enrol", Step::Enrol { grant, enrolment })
            .await?;
        self.keyring.keep_only(&digest)
    }

    pub async fn change(&self, name: &str, step: Step<'_>) -> Result<()> {
        self.step(name, request(&self.face.user, step))
            .await
            .map(drop)
    }

    pub async fn verify(&self, embedding: &[f64], nonce: &str) -> Result<Option<String>> {
        let key = self.keyring.key()?.ok_or(Error::NotEnrolled)?;
        let mut refusal = Error::NotEnrolled;
        // There are several only after an enrolment that failed. A wrong one costs no attempt.
        for model in self.keyring.models()? {
            match self.attempt(&key, &model, embedding, nonce).await {
                Err(Error::NotEnrolled) => {}
                Err(error @ Error::InvalidInput(_)) => refusal = error,
                // The platform was restored or the template replaced. A new attempt is counted.
                Err(error) if error.is_void() => {
                    return self.attempt(&key, &model, embedding, nonce).await;
                }
                result => return result,
            }
        }
        Err(refusal)
    }

    async fn attempt(
        &self,
        key: &SecretKey,
        model: &Model,
        embedding: &[f64],
        nonce: &str,
    ) -> Result<Option<String>> {
        let Face {
            user, model: name, ..
        } = &self.face;
        if model.name != *name {
            let enrolled = &model.name;
            return Err(Error::InvalidInput(format!(
                "the face was enrolled with model {enrolled}, not {name}"
            )));
        }
        let probe = model.encode(embedding).map_err(Error::invalid_input)?;
        let (state, request) = Probing::new(key, model, (user, nonce), probe, &random())?;
        let (state, request) = state.next(&self.step("probe", request).await?)?;
        let request = state.next(&self.step("release", request).await?)?;
        Ok(wire::decode::<Verdict>(&self.step("finish", request).await?)?.assertion)
    }

    async fn step(&self, name: &str, request: Vec<u8>) -> Result<Vec<u8>> {
        self.platform
            .job(format!("/v1/face/{name}"), request, Duration::ZERO)
            .await
    }
}
