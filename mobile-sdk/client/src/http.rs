//! Calls to the platform, retried until they are answered.
//!
//! A retry repeats a job's bytes exactly. The platform answers those identically, so retrying
//! spends no more one-time material.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;

use crate::machine::{Host, Request, Response, Step};
use crate::{Client, Error, Result, lock, random, random_name};

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(3);

/// Totals over a client's requests. Bytes are those of the bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// Requests made, retries and polls included.
    pub round_trips: u64,
    /// Bytes to the platform.
    pub bytes_sent: u64,
    /// Bytes from the platform.
    pub bytes_received: u64,
}

#[derive(Default, Deserialize)]
struct Problem {
    code: String,
    detail: String,
}

pub(crate) struct Platform<T> {
    pub client: Client,
    pub host: Host<T>,
}

impl<T> Platform<T> {
    /// Fetches a resource, or nothing if it still has the entity tag `known`.
    pub async fn get(&self, path: String, known: Option<String>) -> Result<Option<Vec<u8>>> {
        let mut request = get(path);
        request
            .headers
            .extend(known.map(|tag| ("If-None-Match", format!("\"{tag}\""))));
        let response = self.call(request, Duration::ZERO).await?;
        Ok((response.status != 304).then_some(response.body))
    }

    /// Runs a job, which may be pending for `allowance` on top of the client's patience.
    pub async fn job(&self, path: String, body: Vec<u8>, allowance: Duration) -> Result<Vec<u8>> {
        let headers = vec![
            ("Content-Type", "application/octet-stream".into()),
            ("Idempotency-Key", random_name()),
        ];
        let request = Request {
            method: "POST",
            headers,
            body: Arc::new(body),
            ..get(path)
        };
        Ok(self.call(request, allowance).await?.body)
    }

    /// Posts what is safe to repeat, and returns the reply's body, which may be empty.
    pub async fn post(
        &self,
        path: String,
        header: (&'static str, String),
        body: &Arc<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let headers = vec![("Content-Type", "application/octet-stream".into()), header];
        let request = Request {
            method: "POST",
            headers,
            body: body.clone(),
            ..get(path)
        };
        Ok(self.call(request, Duration::ZERO).await?.body)
    }

    async fn call(&self, original: Request, allowance: Duration) -> Result<Response> {
        let (start, patience) = (Instant::now(), self.client.0.patience);
        let mut deadline = start + patience;
        let (mut request, mut backoff) = (original.clone(), FIRST_BACKOFF);
        loop {
            let (cause, asked) = match self.send(request.clone()).await {
                Err(cause) => (cause, None),
                Ok(response) => match (response.status, job_path(&response)) {
                    (200 | 204 | 304, _) => return Ok(response),
                    (202, Some(path)) if start.elapsed() < patience + allowance => {
                        // The gateway holds each poll open, so there is no need to pause.
                        deadline = deadline
                            .max((Instant::now() + patience).min(start + patience + allowance));
                        request = get(path);
                        continue;
                    }
                    (202, _) => return Err(Error::Unavailable("the job is still queued".into())),
                    (401, _) if !request.fresh_token => {
                        request.fresh_token = true;
                        continue;
                    }
                    _ => {
                        request = original.clone();
                        (passing_cause(&response)?, retry_after(&response))
                    }
                },
            };
            // Jitter keeps devices that failed together from returning together.
            let jitter = backoff.mul_f64(f64::from(random()[0]) / 255.0);
            let pause = asked
                .map_or(backoff / 2, Duration::from_secs)
                .saturating_add(jitter);
            if pause > deadline.saturating_duration_since(Instant::now()) {
                return Err(Error::Unavailable(cause));
            }
            self.host.suspend(Step::Wait(pause)).await;
            backoff = LONGEST_BACKOFF.min(2 * backoff);
            request.fresh_token = false;
        }
    }

    async fn send(&self, request: Request) -> std::result::Result<Response, String> {
        let sent = request.body.len();
        let outcome = self.host.send(request).await;
        let mut traffic = lock(&self.client.0.traffic);
        traffic.round_trips += 1;
        traffic.bytes_sent += sent as u64;
        traffic.bytes_received += outcome.as_ref().map_or(0, |response| response.body.len()) as u64;
        outcome
    }
}

fn get(path: String) -> Request {
    Request {
        method: "GET",
        path,
        headers: Vec::new(),
        body: Arc::default(),
        fresh_token: false,
    }
}

/// Only the job's id is taken from `Location`, so the token goes to no other address.
fn job_path(response: &Response) -> Option<String> {
    let id = response.location.as_deref()?.rsplit('/').next()?;
    id.bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then(|| format!("/v1/jobs/{id}"))
}

fn retry_after(response: &Response) -> Option<u64> {
    response.retry_after.as_deref()?.parse().ok()
}

/// The cause of a failure that may pass, or the error for one that will not.
fn passing_cause(response: &Response) -> Result<String> {
    // A proxy in front of the gateway has error pages of its own.
    let Problem { code, detail } =
        serde_json::from_slice(&response.body).unwrap_or_else(|_| Problem {
            detail: format!("HTTP status {}", response.status),
            ..Problem::default()
        });
    match (response.status, code.as_str()) {
        (_, "quota-exceeded") => Err(Error::Quota {
            detail,
            retry_after: retry_after(response).unwrap_or(0),
        }),
        (_, "too-soon") => Err(Error::TooSoon {
            retry_after: retry_after(response).unwrap_or(0),
        }),
        (_, "locked-out") => Err(Error::LockedOut),
        (_, "not-enrolled") => Err(Error::NotEnrolled),
        (408 | 429 | 502..=504, _) | (_, "unknown-job") => Ok(detail),
        (401 | 403, _) => Err(Error::Authentication(detail)),
        (_, "not-found" | "session-over") => Err(Error::NotFound(detail)),
        _ => Err(Error::Refused { code, detail }),
    }
}

#[cfg(test)]
mod tests;
