//! Step machines. They are written as async functions, and polled here with no runtime.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::{Error, Result, lock};

/// What the host must do next.
pub enum Step<T> {
    /// Send this, and resume with the outcome.
    Send(Request),
    /// Send this command to the smartcard, and resume with its reply as a response's body.
    Card(Vec<u8>),
    /// Sleep this long, and resume.
    Wait(Duration),
    /// Tell the app, if it cares, and resume.
    Progress {
        /// The units of work finished.
        done: usize,
        /// The units of work in all.
        total: usize,
    },
    /// The result.
    Done(T),
}

/// An HTTP request, to which the host adds the platform's address and the bearer token.
#[derive(Clone)]
pub struct Request {
    /// `GET` or `POST`.
    pub method: &'static str,
    /// A path that starts with a slash.
    pub path: String,
    /// Names and values.
    pub headers: Vec<(&'static str, String)>,
    /// The body, which may be empty.
    pub body: Arc<Vec<u8>>,
    /// Whether the last token was refused, so that the host should get a new one.
    pub fresh_token: bool,
}

/// The parts of an HTTP response that matter here.
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The `Retry-After` header.
    pub retry_after: Option<String>,
    /// The `Location` header.
    pub location: Option<String>,
    /// The body.
    pub body: Vec<u8>,
}

/// A response, or why there was none.
type Outcome = std::result::Result<Response, String>;

/// A call in progress. Dropping it cancels the call.
pub struct Operation<T> {
    future: Option<Pin<Box<dyn Future<Output = Result<T>> + Send>>>,
    host: Host<T>,
}

impl<T> Operation<T> {
    pub(crate) fn new<F>(start: impl FnOnce(Host<T>) -> F) -> Self
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let host = Host(Arc::new(Mutex::new(Mailbox {
            step: None,
            outcome: None,
        })));
        Self {
            future: Some(Box::pin(start(Host(host.0.clone())))),
            host,
        }
    }

    /// Computes up to the next step, which can take seconds. Give `outcome` after [`Step::Send`].
    pub fn resume(&mut self, outcome: Option<Outcome>) -> Result<Step<T>> {
        let ended = || Error::InvalidInput("the operation has ended".into());
        let mut future = self.future.take().ok_or_else(ended)?;
        lock(&self.host.0).outcome = outcome;
        match future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(result) => result.map(Step::Done),
            Poll::Pending => {
                self.future = Some(future);
                Ok(lock(&self.host.0)
                    .step
                    .take()
                    .expect("only a step suspends an operation"))
            }
        }
    }
}

struct Mailbox<T> {
    step: Option<Step<T>>,
    outcome: Option<Outcome>,
}

/// The host, as an operation sees it.
pub(crate) struct Host<T>(Arc<Mutex<Mailbox<T>>>);

impl<T> Host<T> {
    pub async fn send(&self, request: Request) -> Outcome {
        self.ask(Step::Send(request)).await
    }

    pub async fn ask_card(&self, command: Vec<u8>) -> Outcome {
        self.ask(Step::Card(command)).await
    }

    async fn ask(&self, step: Step<T>) -> Outcome {
        self.suspend(step).await;
        lock(&self.0)
            .outcome
            .take()
            .unwrap_or_else(|| Err("no response".into()))
    }

    pub async fn suspend(&self, step: Step<T>) {
        lock(&self.0).step = Some(step);
        let mut resumed = false;
        std::future::poll_fn(|_| match std::mem::replace(&mut resumed, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
        .await;
    }
}
