//! Step machines of any result type, as one object.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use veilway_client as client;

use crate::failure::{Failure, guard};
use crate::values::Value;

#[derive(uniffi::Enum)]
pub enum Step {
    Send {
        method: String,
        path: String,
        headers: HashMap<String, String>,
        body: Vec<u8>,
        fresh_token: bool,
    },
    Card {
        command: Vec<u8>,
    },
    Wait {
        milliseconds: u64,
    },
    Progress {
        done: u32,
        total: u32,
    },
    Done {
        value: Value,
    },
}

/// What came of the last step.
#[derive(uniffi::Enum)]
pub enum Outcome {
    Reply {
        status: u16,
        retry_after: Option<String>,
        location: Option<String>,
        body: Vec<u8>,
    },
    NoReply {
        reason: String,
    },
}

type Resume = dyn FnMut(Option<Result<client::Response, String>>) -> client::Result<Step> + Send;

#[derive(uniffi::Object)]
pub struct Operation(Mutex<Box<Resume>>);

impl Operation {
    pub fn new<T: Send + 'static>(
        mut operation: client::Operation<T>,
        convert: fn(T) -> Value,
    ) -> Self {
        Self(Mutex::new(Box::new(move |outcome| {
            Ok(match operation.resume(outcome)? {
                client::Step::Send(request) => Step::Send {
                    method: request.method.into(),
                    path: request.path,
                    headers: request
                        .headers
                        .into_iter()
                        .map(|(name, value)| (name.into(), value))
                        .collect(),
                    body: Arc::unwrap_or_clone(request.body),
                    fresh_token: request.fresh_token,
                },
                client::Step::Card(command) => Step::Card { command },
                client::Step::Wait(pause) => Step::Wait {
                    milliseconds: pause.as_millis() as u64,
                },
                client::Step::Progress { done, total } => Step::Progress {
                    done: done as u32,
                    total: total as u32,
                },
                client::Step::Done(value) => Step::Done {
                    value: convert(value),
                },
            })
        })))
    }

    pub fn ready(value: Value) -> Self {
        let mut value = Some(value);
        Self(Mutex::new(Box::new(move |_| {
            Ok(Step::Done {
                value: value.take().unwrap_or(Value::Empty),
            })
        })))
    }
}

#[uniffi::export]
impl Operation {
    /// Computes up to the next step, which can take seconds.
    fn resume(&self, outcome: Option<Outcome>) -> Result<Step, Failure> {
        let outcome = outcome.map(|outcome| match outcome {
            Outcome::Reply {
                status,
                retry_after,
                location,
                body,
            } => Ok(client::Response {
                status,
                retry_after,
                location,
                body,
            }),
            Outcome::NoReply { reason } => Err(reason),
        });
        guard(|| self.0.lock().unwrap_or_else(PoisonError::into_inner)(outcome))
    }
}
