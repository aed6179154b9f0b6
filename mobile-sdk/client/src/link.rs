//! The device's one link, which serves one call at a time in all its processes.

use veilway_protocols::link::device::{Link, Opening};

use crate::http::Platform;
use crate::loan::Loan;
use crate::store::{Burned, Store, Turn};
use crate::turns::wait_for_turn;
use crate::{Error, Result, random};

/// The platform's refusal of a link that it does not have, or has closed.
pub(crate) const VOID: &str = "void-link";

const FILE: &str = "link";
const LOCK: &str = "link-lock";

/// The link, while a call has its turn.
pub(crate) struct HeldLink<'a> {
    pub link: Link,
    platform: &'a Platform,
    /// The link as it was found.
    found: Burned,
    _turn: &'a Turn,
}

impl<'a> HeldLink<'a> {
    /// Takes the result of [`turn`], and sets a link up if there is none that will do.
    pub async fn new(platform: &'a Platform, turn: &'a Turn) -> Result<Self> {
        let client = &platform.client;
        let date = platform.connection().date(client.now());
        let will_do = |(link, _): &(Link, _)| {
            date.is_none_or(|date| link.expires > date)
                && (link.is_post_quantum || !client.is_post_quantum)
        };
        let stored = match store(platform).peek(FILE)?.filter(will_do) {
            None => {
                store(platform).write(FILE, &set_up(platform).await?)?;
                store(platform).peek(FILE)?
            }
            stored => stored,
        };
        let (link, found) = stored.ok_or(Error::State("its link cannot be read back".into()))?;
        Ok(Self {
            link,
            platform,
            found,
            _turn: turn,
        })
    }

    /// Overwrites the stored keys with those of the next transfer, and then runs the job that
    /// carries this one.
    pub async fn send(self, path: String, request: Vec<u8>) -> Result<Vec<u8>> {
        let platform = self.platform;
        let _loan = Loan::new(platform, self.found);
        store(platform).overwrite(FILE, &self.link)?;
        let reply = platform.job(path, request).await;
        if reply.as_ref().is_err_and(|error| error.is_refusal(VOID)) {
            store(platform).remove(FILE)?;
        }
        reply
    }
}

/// Waits until no other call is using the link.
pub(crate) async fn turn(platform: &Platform) -> Result<Turn> {
    wait_for_turn(platform, LOCK, "another call is using the device's link").await
}

async fn set_up(platform: &Platform) -> Result<Link> {
    let step = |name, request| platform.job(format!("/v1/link/{name}"), request);
    let (state, request) = Opening::new(platform.client.is_post_quantum, &random());
    let (state, request) = state.next(&step("open", request).await?)?;
    Ok(state.finish(&step("set-up", request).await?)?)
}

fn store(platform: &Platform) -> &Store {
    &platform.client.shared.store
}
