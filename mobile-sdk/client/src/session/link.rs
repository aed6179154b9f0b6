//! The channel through the relay. In each round, both sides post a message and get the other's.

use std::time::Duration;

use veilway_protocols::envelope::{Identity, XWingKey};
use veilway_protocols::session::messages::{Admitted, Step};
use veilway_protocols::session::{Channel, Greeting, Hello, Peer, Role, kem};
use veilway_protocols::{EntryId, wire};

use super::Session;
use crate::http::Platform;
use crate::{Error, Result, random};

/// A longer message takes several rounds, each of which ends with whether more is to come.
/// A side that waits posts its chunk again and again, so a chunk takes seconds even on a slow link.
const CHUNK_BYTES: usize = 250_000;
const MAX_MESSAGE_BYTES: usize = 10_000_000;
const SLOW_PEER_BYTES_PER_SECOND: f64 = 32_000.0;

pub(super) struct Link<'a> {
    pub platform: &'a Platform,
    pub kind: &'static str,
    pub role: Role,
    pub identity: Identity,
    /// What this side gives the dealer, if it is to be dealt seeds under X-Wing.
    pub x_wing_key: Option<XWingKey>,
    pub admitted: Admitted,
    /// The host's and the guest's.
    pub hellos: [Hello; 2],
    channel: Channel,
    round: u32,
    /// Of both sides' chunks.
    last_round_bytes: usize,
}

impl<'a> Link<'a> {
    /// Joins if this is the guest, and waits up to `wait` for the other side. `is_dealt` says that
    /// the platform will deal triples.
    pub async fn connect(
        platform: &'a Platform,
        session: &Session,
        size: usize,
        is_dealt: bool,
        wait: Duration,
    ) -> Result<Self> {
        let (invitation, role) = (&session.invitation, session.role());
        let (kind, identity) = (invitation.terms.kind(), Identity::new(&random()));
        let identity_key = identity.address.encryption_key;
        let is_post_quantum = platform.client.is_post_quantum;
        let x_wing_key = (is_dealt && is_post_quantum).then(|| identity.x_wing_key());
        let admitted: Admitted = match &session.admitted {
            Some(reply) => wire::decode(reply)?,
            None => {
                let join = join(invitation.session, identity_key, x_wing_key.clone());
                wire::decode(&platform.session_step(kind, "join", &join).await?)?
            }
        };
        let own = Hello {
            identity_key,
            size: size as u32,
            is_post_quantum,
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
        let mut link = Self {
            platform,
            kind,
            role,
            identity,
            x_wing_key,
            admitted,
            hellos,
            channel,
            round: 0,
            last_round_bytes: 0,
        };
        if is_post_quantum && theirs.is_post_quantum {
            link.add_kem().await?;
        } else if platform.client.requires_post_quantum {
            let peer = if role == Role::Host { "guest" } else { "host" };
            return Err(Error::Aborted(format!(
                "the {peer} offers no post-quantum key, and this app requires one"
            )));
        }
        Ok(link)
    }

    /// Takes two rounds, in each of which one side has nothing to say.
    async fn add_kem(&mut self) -> Result<()> {
        let secret = if self.role == Role::Host {
            let (offer, message) = kem::Offer::new(&random());
            self.exchange(message).await?;
            let answer = self.exchange(Vec::new()).await?;
            offer.finish(&answer).map_err(malformed)?
        } else {
            let offer = self.exchange(Vec::new()).await?;
            let (secret, answer) = kem::answer(&offer, &random()).map_err(malformed)?;
            self.exchange(answer).await?;
            secret
        };
        self.channel.mix(secret);
        Ok(())
    }

    /// The padded size of the other side's input.
    pub fn their_size(&self) -> usize {
        self.hellos[self.role.other() as usize].size as usize
    }

    /// Tells the other side, which must be in [`Self::await_download`], that this one is at work.
    /// To any release, that is an empty part of a message with more to come.
    pub async fn keep_alive(&mut self) -> Result<()> {
        self.round_trip(&[], true, 0).await.map(drop)
    }

    /// Gets the other side's message, before each round of which it may download `bytes`.
    pub async fn await_download(&mut self, bytes: usize) -> Result<Vec<u8>> {
        self.exchange_after(&[], bytes).await
    }

    async fn exchange_after(&mut self, mut rest: &[u8], download: usize) -> Result<Vec<u8>> {
        let mut received = Vec::new();
        loop {
            let chunk = rest
                .split_off(..rest.len().min(CHUNK_BYTES))
                .unwrap_or_default();
            let mut theirs = self.round_trip(chunk, !rest.is_empty(), download).await?;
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

    /// The other side cannot speak while it transfers, so it gets time for that on top of patience:
    /// for its `download`, for our last chunk, and for a chunk like ours or like its own last.
    async fn round_trip(
        &mut self,
        chunk: &[u8],
        has_more: bool,
        download: usize,
    ) -> Result<Vec<u8>> {
        self.round += 1;
        let sealed = self
            .channel
            .seal(self.round, &[chunk, &[u8::from(has_more)]].concat());
        let transfer = (download + self.last_round_bytes + chunk.len()) as f64;
        let wait = self.platform.connection().timing.patience
            + Duration::from_secs_f64(transfer / SLOW_PEER_BYTES_PER_SECOND);
        let theirs = relay(self.platform, &self.admitted, self.round, sealed, wait).await?;
        self.last_round_bytes = chunk.len() + theirs.len();
        self.channel.open(self.round, &theirs).map_err(tampered)
    }
}

impl Peer for Link<'_> {
    type Error = Error;

    async fn exchange(&mut self, message: Vec<u8>) -> Result<Vec<u8>> {
        self.exchange_after(&message, 0).await
    }
}

fn join(session: EntryId, identity_key: [u8; 32], x_wing_key: Option<XWingKey>) -> Step {
    match x_wing_key {
        Some(x_wing_key) => Step::XWingJoin {
            session,
            identity_key,
            x_wing_key,
        },
        None => Step::Join {
            session,
            identity_key,
        },
    }
}

/// Posting again is safe, so a dropped connection loses nothing.
async fn relay(
    platform: &Platform,
    admitted: &Admitted,
    round: u32,
    message: Vec<u8>,
    wait: Duration,
) -> Result<Vec<u8>> {
    let (message, mut left) = (message.into(), wait);
    loop {
        let start = platform.client.now();
        let hold = left.min(platform.connection().timing.hold());
        let seconds = hold.as_secs_f64().round();
        let path = format!("/v1/relay/{round}?wait={seconds}");
        let theirs = platform
            .post(path, ("Veilway-Ticket", admitted.ticket.clone()), &message)
            .await?;
        if !theirs.is_empty() {
            return Ok(theirs);
        }
        // Any time beyond the hold went on our own link, which is not the other side's fault.
        left -= hold.min(platform.client.now() - start);
        if seconds == 0.0 || left.is_zero() {
            return Err(Error::PeerLeft(wait.as_secs()));
        }
    }
}

pub(super) fn malformed(_: veilway_protocols::Error) -> Error {
    veilway_gmw::Error::Malformed.into()
}

fn tampered(_: veilway_protocols::Error) -> Error {
    Error::Aborted(
        "a message was altered, replayed or reordered, or is for another invitation".into(),
    )
}
