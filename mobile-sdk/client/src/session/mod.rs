//! Sessions between two devices: inviting, accepting, and the function that each kind computes.

mod compute;
mod days;
mod link;
mod terms;
#[cfg(test)]
mod tests;
mod triples;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use veilway_protocols::meet::{Event, Meeting, Place};
use veilway_protocols::session::messages::{Admitted, Step};
use veilway_protocols::session::{Ask, Invitation, Role, SessionTerms, Source};
use veilway_protocols::wire;
use zeroize::Zeroizing;

use crate::http::Platform;
use crate::{Client, Error, Operation, Result, checks, random};
use compute::Run;
pub use days::{calendar_period, meeting_days};
pub use terms::{Area, Terms};

const MAX_WAIT: u64 = 1_800;

/// An invitation, as its host or its guest holds it.
///
/// Each side makes the call of its kind once, which is a guest's consent. The input is checked
/// before anything is sent.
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

    /// Starts a session, as its host.
    fn invite(&self, ask: Result<Ask>, triples: Source) -> Operation<Session> {
        self.start(|platform| async move {
            let terms = SessionTerms { ask: ask?, triples };
            terms.check().map_err(Error::invalid_input)?;
            let open = Step::Open {
                nonce: random().as_chunks().0[0],
            };
            let reply = platform.session_step(terms.kind(), "open", &open).await?;
            let invitation = Invitation {
                session: wire::decode::<Admitted>(&reply)?.session,
                secret: random(),
                terms,
            };
            Ok(Session {
                client: platform.client,
                invitation,
                admitted: Some(reply),
                has_run: Arc::default(),
            })
        })
    }
}

impl Session {
    /// The link for the guest, which is secret.
    pub fn link(&self) -> String {
        self.invitation.link()
    }

    /// What is asked.
    pub fn terms(&self) -> Terms {
        Terms::from(&self.invitation.terms)
    }

    /// The starts of the slots that both have free, in Unix seconds.
    pub fn free_slots(&self, events: Vec<Event>, options: RunOptions) -> Operation<Vec<i64>> {
        self.start(options, |run| async move { run.free_slots(events).await })
    }

    /// The slot with the least travel, if the two can reach each other in any.
    pub fn nearest_meeting(
        &self,
        events: Vec<Event>,
        home: Place,
        options: RunOptions,
    ) -> Operation<Option<Meeting>> {
        self.start(options, move |run| async move {
            run.nearest_meeting(events, home).await
        })
    }

    /// Those of these E.164 numbers that the other side has too, in whichever form.
    /// A short code is never among them.
    pub fn common_numbers(
        &self,
        numbers: Vec<String>,
        options: RunOptions,
    ) -> Operation<Vec<String>> {
        self.start(
            options,
            |run| async move { run.common_numbers(&numbers).await },
        )
    }

    /// The scalar product with the other side's vector.
    pub fn product(&self, vector: Vec<u8>, options: RunOptions) -> Operation<u64> {
        let vector = Zeroizing::new(vector);
        self.start(options, |run| async move { run.product(&vector).await })
    }

    /// A Bristol Fashion circuit's output values. The host gives its first input value, and the
    /// guest all the others. Each value is little-endian.
    pub fn outputs(
        &self,
        circuit: String,
        values: Vec<Vec<u8>>,
        options: RunOptions,
    ) -> Operation<Vec<Vec<u8>>> {
        let values = Zeroizing::new(values);
        self.start(options, |run| async move {
            run.outputs(&circuit, &values).await
        })
    }

    fn start<T: Send + 'static, F>(
        &self,
        options: RunOptions,
        compute: impl FnOnce(Run) -> F + Send + 'static,
    ) -> Operation<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let session = self.clone();
        self.client.start(|platform| async move {
            checks::seconds("the wait", options.wait, MAX_WAIT)?;
            let run = Run {
                platform,
                session,
                options,
            };
            compute(run).await
        })
    }

    fn role(&self) -> Role {
        self.admitted.as_ref().map_or(Role::Guest, |_| Role::Host)
    }
}

impl Platform {
    async fn session_step(&self, kind: &str, name: &str, step: &Step) -> Result<Vec<u8>> {
        self.job(format!("/v1/{kind}/{name}"), wire::encode(step))
            .await
    }
}
