//! The channel through the relay. In each round, both sides post a message and get the other's.

use std::time::{Duration, Instant};

use veilway_protocols::envelope::Identity;
use veilway_protocols::session::messages::{Admitted, Step};
use veilway_protocols::session::{Channel, Greeting, Hello, Peer, Role};
use veilway_protocols::wire;

use super::Session;
use crate::http::Platform;
use crate::{Error, Result, random};

/// A longer message takes several rounds, each of which ends with whether more is to come.
const CHUNK_BYTES: usize = 1_000_000;
const MAX_MESSAGE_BYTES: usize = 10_000_000;

pub(super) struct Link<'a, T> {
    pub platform: &'a Platform<T>,
    pub kind: &'static str,
    pub role: Role,
    pub identity: Identity,
    pub admitted: Admitted,
    /// The host's and the guest's.
    pub hellos: [Hello; 2],
    channel: Channel,
    round: u32,
}

impl<'a, T> Link<'a, T> {
    /// Joins if this is the guest, and waits up to `wait` for the other side.
    pub async fn connect(
        platform: &'a Platform<T>,
        session: &Session,
        size: usize,
        wait: Duration,
    ) -> Result<Self> {
        let (invitation, role) = (&session.invitation, session.role());
        let (kind, identity) = (invitation.terms.kind(), Identity::new(&random()));
        let identity_key = identity.address.encryption_key;
        let admitted: Admitted = match &session.admitted {
            Some(reply) => wire::decode(reply)?,
            None => {
                let join = Step::Join {
                    session: invitation.session,
                    identity_key,
                };
                wire::decode(&platform.session_step(kind, "join", &join).await?)?
            }
        };
        let own = Hello {
            identity_key,
            size: size as u32,
        };
        let (greeting, message) = Greeting::new(invitation, role, own, &random());
        let (channel, theirs) = greeting
            .finish(&relay(platform, &admitted, 0, message, wait).await?)
            .map_err(tampered)?;
        let hellos = if role == Role::Host {
            [own, theirs]
        } else {
            [theirs, own]
        };
        Ok(Self {
            platform,
            kind,
            role,
            identity,
            admitted,
            hellos,
            channel,
            round: 0,
        })
    }

    /// The padded size of the other side's input.
    pub fn their_size(&self) -> usize {
        self.hellos[self.role.other() as usize].size as usize
    }
}

impl<T: Send> Peer for Link<'_, T> {
    type Error = Error;

    async fn exchange(&mut self, message: Vec<u8>) -> Result<Vec<u8>> {
        let (mut rest, mut received) = (&message[..], Vec::new());
        loop {
            let chunk = rest
                .split_off(..rest.len().min(CHUNK_BYTES))
                .unwrap_or_default();
            self.round += 1;
            let sealed = self
                .channel
                .seal(self.round, &[chunk, &[u8::from(!rest.is_empty())]].concat());
            let patience = self.platform.client.0.patience;
            let theirs = relay(self.platform, &self.admitted, self.round, sealed, patience).await?;
            let mut theirs = self.channel.open(self.round, &theirs).map_err(tampered)?;
            let has_more = theirs.pop() == Some(1);
            received.append(&mut theirs);
            if received.len() > MAX_MESSAGE_BYTES {
                return Err(Error::Aborted("the other side sends too much".into()));
            }
            if rest.is_empty() && !has_more {
                return Ok(received);
            }
        }
    }
}

/// Posting again is safe, so a dropped connection loses nothing.
async fn relay<T>(
    platform: &Platform<T>,
    admitted: &Admitted,
    round: u32,
    message: Vec<u8>,
    wait: Duration,
) -> Result<Vec<u8>> {
    let (start, message) = (Instant::now(), message.into());
    loop {
        let seconds = wait.saturating_sub(start.elapsed()).as_secs_f64().round();
        let path = format!("/v1/relay/{round}?wait={seconds}");
        let theirs = platform
            .post(path, ("Veilway-Ticket", admitted.ticket.clone()), &message)
            .await?;
        if !theirs.is_empty() {
            return Ok(theirs);
        }
        if seconds == 0.0 || start.elapsed() >= wait {
            return Err(Error::PeerLeft(wait.as_secs()));
        }
    }
}

fn tampered(_: veilway_protocols::Error) -> Error {
    Error::Aborted(
        "a message was altered, replayed or reordered, or is for another invitation".into(),
    )
}
