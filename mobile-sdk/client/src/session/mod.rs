//! Sessions between two devices: inviting, accepting, and the function that each kind computes.

mod compute;
mod link;
mod triples;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use veilway_protocols::session::messages::{Admitted, Step};
use veilway_protocols::session::{Invitation, Role, SessionTerms};
use veilway_protocols::wire;

use crate::{Client, Error, Operation, Result, check_seconds, random};
pub use compute::{Input, Output};

const MAX_WAIT: u64 = 1_800;

/// An invitation, as its host or its guest holds it.
#[derive(Clone)]
pub struct Session {
    client: Client,
    invitation: Invitation,
    /// The host's admission. A guest is admitted when it runs the session.
    admitted: Option<Vec<u8>>,
    has_run: Arc<AtomicBool>,
}

/// A device's own choices for a run.
#[derive(Clone, Debug)]
pub struct RunOptions {
    /// How long to wait for the other side to start.
    pub wait: Duration,
    /// Whether a guest accepts triples without MACs, with which the host could cheat unnoticed.
    pub allow_semi_honest: bool,
    /// The public keys of the smartcards that a guest accepts as the dealer.
    pub trusted_cards: Vec<Vec<u8>>,
}

impl Client {
    /// Starts a session on these terms, as its host.
    pub fn invite(&self, terms: SessionTerms) -> Result<Operation<Session>> {
        terms.check().map_err(Error::invalid_input)?;
        Ok(self.start(|platform| async move {
            let reply = platform
                .session_step(
                    terms.kind(),
                    "open",
                    &Step::Open {
                        nonce: random().as_chunks().0[0],
                    },
                )
                .await?;
            let session = wire::decode::<Admitted>(&reply)?.session;
            let invitation = Invitation {
                session,
                secret: random(),
                terms,
            };
            Ok(Session {
                client: platform.client,
                invitation,
                admitted: Some(reply),
                has_run: Arc::default(),
            })
        }))
    }

    /// Reads a link, so that its guest can see the terms. Nothing is sent.
    pub fn invitation(&self, link: &str) -> Result<Session> {
        let invitation = Invitation::from_link(link).map_err(Error::invalid_input)?;
        Ok(Session {
            client: self.clone(),
            invitation,
            admitted: None,
            has_run: Arc::default(),
        })
    }
}

impl Session {
    /// The link for the guest, which is secret.
    pub fn link(&self) -> String {
        self.invitation.link()
    }

    /// What is asked.
    pub fn terms(&self) -> &SessionTerms {
        &self.invitation.terms
    }

    /// Takes part, which is a guest's consent. The input is checked before anything is sent.
    pub fn run(&self, input: Input, options: RunOptions) -> Operation<Output> {
        let session = self.clone();
        self.client.start(|platform| async move {
            check_seconds("the wait", options.wait, MAX_WAIT)?;
            compute::run(&platform, &session, input, &options).await
        })
    }

    fn role(&self) -> Role {
        self.admitted.as_ref().map_or(Role::Guest, |_| Role::Host)
    }
}

impl<T> crate::http::Platform<T> {
    pub(crate) async fn session_step(
        &self,
        kind: &str,
        name: &str,
        step: &Step,
    ) -> Result<Vec<u8>> {
        self.job(
            format!("/v1/{kind}/{name}"),
            wire::encode(step),
            Duration::ZERO,
        )
        .await
    }
}
