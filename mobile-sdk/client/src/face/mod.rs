//! Face login for one user.

mod enrolment;
mod keyring;
mod login;
mod session;

use veilway_protocols::face::attestation::{Attestation, Invitation};
use veilway_protocols::face::messages::Step;
use veilway_protocols::{Seed, check_text};
use zeroize::Zeroizing;

use crate::{Client, Error, Operation, Result, checks, random, random_name};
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
        checks::name("model", model)?;
        Ok(Face {
            client: self.clone(),
            user: user.into(),
            model: model.into(),
        })
    }
}

/// The outcome of an attempt.
pub struct Login {
    /// What the assertion is for.
    pub nonce: String,
    /// A JWT for the app's backend, if the face was accepted.
    pub assertion: Option<String>,
}

impl Face {
    /// Stores a template, or replaces this device's. By JL-CF, the first takes a while for a key.
    pub fn enrol(&self, embedding: Vec<f64>) -> Operation<()> {
        let embedding = Zeroizing::new(embedding);
        self.start(|session| async move {
            let grant = session.grant("enrol").await?;
            session.enrol(&embedding, grant).await
        })
    }

    /// What a trusted party needs in order to [`attest`] a template for this device.
    pub fn attestation_request(&self) -> Operation<Vec<u8>> {
        self.start(|session| async move { Ok(session.invitation().await?.to_bytes()) })
    }

    /// As [`Self::enrol`], with a template from [`attest`].
    pub fn enrol_attested(&self, attestation: Vec<u8>) -> Operation<()> {
        self.start(|session| async move {
            let attestation = Attestation::from_bytes(&attestation)
                .map_err(|_| Error::InvalidInput("these bytes are no attestation".into()))?;
            let grant = session.grant("enrol").await?;
            session.enrol_attested(attestation, grant).await
        })
    }

    /// Tries a face. With no `nonce`, it draws one.
    pub fn verify(&self, embedding: Vec<f64>, nonce: Option<String>) -> Operation<Login> {
        let embedding = Zeroizing::new(embedding);
        self.start(|session| async move {
            let nonce = nonce.unwrap_or_else(random_name);
            check_text("a nonce", &nonce).map_err(Error::invalid_input)?;
            let assertion = session.verify(&embedding, &nonce).await?;
            Ok(Login { nonce, assertion })
        })
    }

    /// Has the platform forget this template's failed attempts.
    pub fn unlock(&self) -> Operation<()> {
        self.start(|session| async move {
            let grant = session.grant("unlock").await?;
            session.change("unlock", Step::Unlock { grant }).await
        })
    }

    /// Deletes the template, and then the keys and the share, without which no backup of it can be read.
    pub fn delete(&self) -> Operation<()> {
        self.start(|session| async move {
            let grant = session.grant("delete").await?;
            let _turn = session.turn_to_change().await?;
            session.change("delete", Step::Delete { grant }).await?;
            session.keyring.erase()
        })
    }

    fn start<T: Send + 'static, F>(&self, run: impl FnOnce(Session) -> F) -> Operation<T>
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

/// For a party that the operator trusts: makes a template of `embedding` for the device that made `request`,
/// and signs it as `user`'s with an Ed25519 key.
pub fn attest(
    request: &[u8],
    embedding: &[f64],
    user: &str,
    signing_key: &[u8],
) -> Result<Vec<u8>> {
    checks::environment()?;
    let signing_key = <&Seed>::try_from(signing_key)
        .map_err(|_| Error::InvalidInput("signing_key must be 32 bytes long".into()))?;
    let attest = || {
        let invitation = Invitation::from_bytes(request)?;
        Ok(invitation
            .attest(embedding, (user, signing_key), &random())?
            .to_bytes())
    };
    attest().map_err(Error::invalid_input)
}
