//! Calls to the platform, retried until they are answered.
//!
//! A retry repeats a job's bytes exactly. The platform answers those identically, so retrying
//! spends no more one-time material.

mod connection;
mod patience;
mod reply;
#[cfg(test)]
mod tests;
mod token;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::machine::{Host, Outcome, Request, Response, Step};
use crate::{Client, Error, Result, lock, random, random_name};
pub(crate) use connection::Connection;
pub use connection::Traffic;
use patience::{ENDLESS, Patience};
use reply::Verdict;

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(3);

const BINARY: &str = "application/octet-stream";
const JSON: &str = "application/json";

/// The platform, as one call sees it.
pub(crate) struct Platform {
    pub client: Client,
    pub host: Host,
    /// When the call's limit is reached.
    end: Option<Instant>,
    departures: AtomicU64,
    are_providers_slow: AtomicBool,
    site_version: Mutex<Option<String>>,
}

/// A request, before it has an address and a token.
struct Message {
    path: String,
    headers: Vec<(&'static str, String)>,
    /// With none, it is a `GET`.
    body: Option<Arc<Vec<u8>>>,
    reply_type: &'static str,
    /// How long its job may be queued, on top of the client's patience.
    queue_allowance: Duration,
    asks_providers: bool,
}

impl Message {
    fn get(path: String) -> Self {
        Self {
            path,
            headers: Vec::new(),
            body: None,
            reply_type: BINARY,
            queue_allowance: Duration::ZERO,
            asks_providers: false,
        }
    }

    fn post(path: String, header: (&'static str, String), body: Arc<Vec<u8>>) -> Self {
        Self {
            headers: vec![("Content-Type", BINARY.into()), header],
            body: Some(body),
            ..Self::get(path)
        }
    }

    fn job(path: String, body: Vec<u8>) -> Self {
        Self::post(path, ("Idempotency-Key", random_name()), body.into())
    }
}

impl Platform {
    pub fn new(client: Client, host: Host) -> Self {
        Self {
            end: client.limit.map(|limit| client.now() + limit),
            client,
            host,
            departures: AtomicU64::default(),
            are_providers_slow: AtomicBool::default(),
            site_version: Mutex::default(),
        }
    }

    pub fn connection(&self) -> &Connection {
        &self.client.shared.connection
    }

    /// How many of this call's requests may have left the device.
    pub fn departures(&self) -> u64 {
        self.departures.load(Relaxed)
    }

    /// The version of the venue's site, if the last job's reply named one.
    pub fn take_site_version(&self) -> Option<String> {
        lock(&self.site_version).take()
    }

    /// Fetches a resource, or nothing if it still has the entity tag `known`.
    pub async fn get(&self, path: String, known: Option<String>) -> Result<Option<Vec<u8>>> {
        let condition = known.map(|tag| ("If-None-Match", format!("\"{tag}\"")));
        let message = Message {
            headers: Vec::from_iter(condition),
            ..Message::get(path)
        };
        let response = self.call(message).await?;
        Ok((response.status != 304).then_some(response.body))
    }

    pub async fn get_json(&self, path: String) -> Result<Vec<u8>> {
        let message = Message {
            reply_type: JSON,
            ..Message::get(path)
        };
        Ok(self.call(message).await?.body)
    }

    pub async fn job(&self, path: String, body: Vec<u8>) -> Result<Vec<u8>> {
        self.long_job(path, body, Duration::ZERO).await
    }

    /// Runs a job that may be queued for `allowance`, on top of the client's patience.
    pub async fn long_job(
        &self,
        path: String,
        body: Vec<u8>,
        allowance: Duration,
    ) -> Result<Vec<u8>> {
        let message = Message {
            queue_allowance: allowance,
            ..Message::job(path, body)
        };
        let response = self.call(message).await?;
        *lock(&self.site_version) = response.header("Veilway-Site").map(String::from);
        Ok(response.body)
    }

    /// Runs a job that asks providers. The gateway cannot defer it, so its silence may mean that
    /// they are slow, and a repeat costs a second quote. So it may be silent for longer, and after
    /// one such silence, this call gives each of these jobs all its patience.
    pub async fn providers_job(&self, path: String, body: Vec<u8>) -> Result<Vec<u8>> {
        let message = Message {
            asks_providers: true,
            ..Message::job(path, body)
        };
        Ok(self.call(message).await?.body)
    }

    /// Posts what is safe to repeat, and returns the reply's body, which may be empty.
    pub async fn post(
        &self,
        path: String,
        header: (&'static str, String),
        body: &Arc<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let message = Message::post(path, header, body.clone());
        Ok(self.call(message).await?.body)
    }

    /// Sleeps, unless the call's limit would be reached first. `cause` is what it is waiting out.
    pub async fn pause(&self, time: Duration, cause: &str) -> Result<()> {
        self.check_limit(time, cause)?;
        self.host.ask(Step::Wait(time)).await;
        Ok(())
    }

    /// Fails if the call's limit is reached within `time`.
    pub fn check_limit(&self, time: Duration, cause: &str) -> Result<()> {
        if self.end.is_some_and(|end| self.client.now() + time >= end) {
            let cause = format!("the call has reached its limit: {cause}");
            return Err(Error::Unavailable(cause));
        }
        Ok(())
    }

    async fn call(&self, original: Message) -> Result<Response> {
        let mut token = self.token(None).await?;
        let patience = Patience::new(self.connection().timing, self.client.now(), self.end);
        let patience = Arc::new(Mutex::new(patience));
        let (mut poll, mut is_token_fresh, mut backoff) = (None, false, FIRST_BACKOFF);
        loop {
            self.check_limit(Duration::ZERO, "it has more to send")?;
            let message = poll.as_ref().unwrap_or(&original);
            let (cause, asked) = match self.attempt(message, &token, &patience).await? {
                Verdict::Answered(response) => return Ok(response),
                Verdict::Queued(path) => {
                    // The gateway holds each poll open, so there is no need to pause.
                    if !lock(&patience).bear_queue(self.client.now(), original.queue_allowance) {
                        return Err(Error::Unavailable("the job is still queued".into()));
                    }
                    poll = Some(Message::get(path));
                    is_token_fresh = false;
                    continue;
                }
                Verdict::TokenRefused(detail) if is_token_fresh => {
                    return Err(Error::Authentication(detail));
                }
                Verdict::TokenRefused(_) => {
                    let asked_at = self.client.now();
                    (token, is_token_fresh) = (self.token(Some(&token)).await?, true);
                    lock(&patience).excuse(self.client.now() - asked_at);
                    continue;
                }
                Verdict::Postponed { cause, retry_after } => {
                    poll = None;
                    (cause, retry_after)
                }
                Verdict::Unreached(cause) => (cause, None),
            };
            // Jitter keeps devices that failed together from returning together.
            let jitter = backoff.mul_f64(f64::from(random()[0]) / 255.0);
            let pause = asked.unwrap_or(backoff / 2).saturating_add(jitter);
            if pause > lock(&patience).left(self.client.now()) {
                return Err(Error::Unavailable(cause));
            }
            self.pause(pause, &cause).await?;
            backoff = LONGEST_BACKOFF.min(2 * backoff);
            is_token_fresh = false;
        }
    }

    /// Sends a message once.
    async fn attempt(
        &self,
        message: &Message,
        token: &str,
        patience: &Arc<Mutex<Patience>>,
    ) -> Result<Verdict> {
        let (connection, body) = (self.connection(), message.body.clone().unwrap_or_default());
        let size = body.len() as u64;
        if message.asks_providers {
            lock(patience).bear_providers(self.are_providers_slow.load(Relaxed));
        }
        let mut headers = message.headers.clone();
        headers.push(("Authorization", format!("Bearer {token}")));
        headers.push((
            "Prefer",
            format!("wait={}", connection.timing.hold().as_secs()),
        ));
        let request = Request {
            method: message.body.as_ref().map_or("GET", |_| "POST"),
            url: format!("{}{}", connection.url, message.path),
            headers,
            body,
            timeout: lock(patience).begin(self.client.now(), size),
        };

        let (watched, client) = (patience.clone(), self.client.clone());
        let watch = move |sent, received| lock(&watched).watch(client.now(), sent, received);
        // Counted beforehand, as the call can be closed while the host has the request.
        self.departures.fetch_add(1, Relaxed);
        let outcome = self.host.send(request, Box::new(watch)).await;

        let (now, mut patience) = (self.client.now(), lock(patience));
        let cause = match outcome {
            Some(Outcome::Reply(response)) => {
                patience.end_with_reply(now, size, response.body.len() as u64);
                connection.count(size, response.body.len() as u64);
                return connection.hear(response, message.reply_type, now);
            }
            Some(Outcome::Unsent(cause)) => {
                self.departures.fetch_sub(1, Relaxed);
                connection.count(0, 0);
                cause
            }
            Some(Outcome::Lost(cause)) => {
                connection.count(size, 0);
                connection.doubt();
                cause
            }
            _ => return Err(Error::Bug),
        };
        let own_cause = patience.end_without_reply(now);
        if own_cause == Some(ENDLESS) {
            return Err(Error::Unavailable(ENDLESS.into()));
        }
        if message.asks_providers && own_cause.is_some() {
            self.are_providers_slow.store(true, Relaxed);
        }
        Ok(Verdict::Unreached(own_cause.map_or(cause, String::from)))
    }
}
