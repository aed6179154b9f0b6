//! Face login for one user.

mod keyring;
mod session;

use veilway_protocols::face::messages::Step;
use veilway_protocols::face::{Enrolment, Invitation};
use veilway_protocols::{EntryId, Seed, check_text, wire};
use zeroize::Zeroizing;

use crate::{Client, Error, Operation, Result, check_environment, check_name, random};
use keyring::Keyring;
use session::Session;

/// One user's face on this device.
#[derive(Clone)]
pub struct Face {
    client: Client,
    user: String,
    model: String,
}

impl Client {
    /// `user`'s face, as the operator's calibration called `model` encodes it. Nothing is sent yet.
    pub fn face(&self, user: &str, model: &str) -> Result<Face> {
        check_text("a user id", user).map_err(Error::invalid_input)?;
        check_name("model", model)?;
        Ok(Face {
            client: self.clone(),
            user: user.into(),
            model: model.into(),
        })
    }
}

impl Face {
    /// Stores a template, or replaces this device's. The first time, this takes seconds for a key.
    pub fn enrol(&self, embedding: Vec<f64>, grant: &str) -> Result<Operation<()>> {
        let (embedding, grant) = (Zeroizing::new(embedding), parse_grant(grant)?);
        Ok(self.start(move |session| async move { session.enrol(&embedding, grant).await }))
    }

    /// What a trusted party needs in order to [`attest`] a template for this device.
    pub fn attestation_request(&self) -> Operation<Vec<u8>> {
        self.start(|session| async move { Ok(wire::encode(&session.invitation(None).await?)) })
    }

    /// As [`Self::enrol`], with a template from [`attest`].
    pub fn enrol_attested(&self, attestation: &[u8], grant: &str) -> Result<Operation<()>> {
        let enrolment: Enrolment = wire::decode(attestation)
            .map_err(|_| Error::InvalidInput("these bytes are no attestation".into()))?;
        let grant = parse_grant(grant)?;
        Ok(self.start(move |session| async move { session.store(enrolment, grant).await }))
    }

    /// Tries a face, and returns the platform's assertion for `nonce` if it is accepted.
    pub fn verify(&self, embedding: Vec<f64>, nonce: &str) -> Result<Operation<Option<String>>> {
        check_text("a nonce", nonce).map_err(Error::invalid_input)?;
        let (embedding, nonce) = (Zeroizing::new(embedding), nonce.to_owned());
        Ok(self.start(|session| async move { session.verify(&embedding, &nonce).await }))
    }

    /// Has the platform forget this template's failed attempts.
    pub fn unlock(&self, grant: &str) -> Result<Operation<()>> {
        let step = Step::Unlock {
            grant: parse_grant(grant)?,
        };
        Ok(self.start(|session| async move { session.change("unlock", step).await }))
    }

    /// Deletes the template, and then the key, without which no backup of it can be read.
    pub fn delete(&self, grant: &str) -> Result<Operation<()>> {
        let step = Step::Delete {
            grant: parse_grant(grant)?,
        };
        Ok(self.start(|session| async move {
            session.change("delete", step).await?;
            session.keyring.erase()
        }))
    }

    fn start<T, F>(&self, run: impl FnOnce(Session<T>) -> F) -> Operation<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.client.start(|platform| {
            run(Session {
                platform,
                keyring: Keyring::new(&self.client, &self.user),
                face: self.clone(),
            })
        })
    }
}

/// For a party that the operator trusts: encrypts `embedding` for the device that made `request`,
/// and signs it as `user`'s with an Ed25519 key.
pub fn attest(
    request: &[u8],
    embedding: &[f64],
    user: &str,
    signing_key: &Seed,
) -> Result<Vec<u8>> {
    check_environment()?;
    let attest = || {
        let enrolment = wire::decode::<Invitation>(request)?.enrolment(embedding, &random())?;
        Ok(wire::encode(&enrolment.attest(user, signing_key)?))
    };
    attest().map_err(Error::invalid_input)
}

fn parse_grant(text: &str) -> Result<EntryId> {
    hex::FromHex::from_hex(text.trim())
        .map_err(|_| Error::InvalidInput("a grant is 32 hexadecimal digits".into()))
}
