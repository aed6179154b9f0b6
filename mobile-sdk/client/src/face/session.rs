//! One call on a face, and how its steps reach the platform.

use veilway_protocols::EntryId;
use veilway_protocols::face::messages::{Step, request};
use veilway_protocols::link::device::Link;

use super::Face;
use super::keyring::Keyring;
use crate::http::Platform;
use crate::link::{self, HeldLink};
use crate::store::Turn;
use crate::turns::wait_for_turn;
use crate::{Error, Outcome, Result};

pub(super) struct Session {
    pub platform: Platform,
    pub keyring: Keyring,
    pub face: Face,
}

impl Session {
    /// The operator's leave for `action`, which the app gets from its backend.
    pub async fn grant(&self, action: &'static str) -> Result<EntryId> {
        let Some(Outcome::Text(text)) = self.platform.host.ask(crate::Step::Grant(action)).await
        else {
            return Err(Error::InvalidInput(format!(
                "to {action} takes a grant: pass `grant` to `client.face`"
            )));
        };
        hex::FromHex::from_hex(text.trim())
            .map_err(|_| Error::InvalidInput("a grant is 32 hexadecimal digits".into()))
    }

    pub fn allow_jl_cf(&self) -> Result<()> {
        self.platform.client.allow_classical("face login by JL-CF")
    }

    /// Changes take turns, or one could remove the files that another has just written.
    pub async fn turn_to_change(&self) -> Result<Turn> {
        wait_for_turn(
            &self.platform,
            "face-lock",
            "another call is changing a face",
        )
        .await
    }

    pub async fn change(&self, name: &str, step: Step<'_>) -> Result<()> {
        self.step(name, request(&self.face.user, step))
            .await
            .map(drop)
    }

    pub async fn step(&self, name: &str, request: Vec<u8>) -> Result<Vec<u8>> {
        self.platform.job(path(name), request).await
    }

    /// Sends the request that `start` makes on the link. Returns its state, and the reply.
    pub async fn step_on_link<T>(
        &self,
        name: &str,
        start: impl FnOnce(&mut Link) -> veilway_protocols::Result<(T, Vec<u8>)>,
    ) -> Result<(T, Vec<u8>)> {
        let turn = link::turn(&self.platform).await?;
        let mut held = HeldLink::new(&self.platform, &turn).await?;
        let (state, request) = start(&mut held.link)?;
        Ok((state, held.send(path(name), request).await?))
    }
}

fn path(step: &str) -> String {
    format!("/v1/face/{step}")
}
