//! Waiting for a lock that other calls may hold, in any of the device's processes.

use std::time::Duration;

use crate::http::Platform;
use crate::store::Turn;
use crate::{Error, Result};

const RECHECK: Duration = Duration::from_millis(10);

/// The lock called `name`. After the client's patience, `cause` is why the call fails.
pub(crate) async fn wait_for_turn(platform: &Platform, name: &str, cause: &str) -> Result<Turn> {
    let client = &platform.client;
    let deadline = client.now() + platform.connection().timing.patience;
    loop {
        if let Some(turn) = client.shared.store.try_lock(name)? {
            return Ok(turn);
        }
        if client.now() >= deadline {
            return Err(Error::Unavailable(cause.into()));
        }
        platform.pause(RECHECK, cause).await?;
    }
}
