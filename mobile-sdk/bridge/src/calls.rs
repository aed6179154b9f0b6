//! Everything that a device can ask for.

use std::collections::HashMap;
use std::sync::Arc;

use veilway_client::{
    Bill, Client, FULL_BATCH, Face, Leg, QuoteOptions, Result, RunOptions, Scheme, SessionTerms,
    Source,
};

use crate::operation::Operation;
use crate::session::{Ask, Input, Invitation};
use crate::values::Value;
use crate::{milliseconds, narrow};

#[derive(uniffi::Enum)]
pub enum Call {
    Browse,
    Describe {
        provider: String,
    },
    PinProvider {
        provider: String,
        signing_key: String,
    },
    Locate {
        venue: String,
        scan: HashMap<String, f64>,
    },
    Prepare {
        venue: String,
        fixes: i64,
        batch: Option<i64>,
    },
    Stock {
        venue: String,
    },
    Face {
        user: String,
        model: String,
        call: FaceCall,
    },
    Compare {
        itineraries: Vec<Vec<Leg>>,
        scheme: Scheme,
        chained: bool,
        bundle: Option<String>,
    },
    Invoice {
        legs: Vec<Leg>,
        billing: String,
        account: String,
        reference: String,
        scheme: Scheme,
    },
    Report {
        measure: String,
        usage: HashMap<String, i64>,
        scheme: Scheme,
    },
    Invite {
        ask: Ask,
        triples: Source,
    },
    Run {
        invitation: Arc<Invitation>,
        input: Input,
        wait_ms: i64,
        allow_semi_honest: bool,
        trusted_cards: Vec<Vec<u8>>,
    },
    Match {
        provider: String,
        name: String,
        vector: Vec<u8>,
        largest: i64,
    },
}

#[derive(uniffi::Enum)]
pub enum FaceCall {
    Enrol { embedding: Vec<f64>, grant: String },
    Verify { embedding: Vec<f64>, nonce: String },
    Unlock { grant: String },
    Delete { grant: String },
    AttestationRequest,
    EnrolAttested { attestation: Vec<u8>, grant: String },
}

impl Call {
    pub fn start(self, client: &Client) -> Result<Operation> {
        Ok(match self {
            Self::Browse => Operation::new(client.listing(), Value::from),
            Self::Describe { provider } => {
                Operation::new(client.catalogue(&provider)?, |catalogue| Value::Described {
                    catalogue,
                })
            }
            Self::PinProvider {
                provider,
                signing_key,
            } => Operation::new(client.pin_provider(&provider, &signing_key)?, Value::from),
            Self::Locate { venue, scan } => Operation::new(
                client.venue(&venue)?.locate(scan.into_iter().collect()),
                Value::from,
            ),
            Self::Prepare {
                venue,
                fixes,
                batch,
            } => {
                let batch = narrow("the batch", batch.unwrap_or(FULL_BATCH.into()))?;
                Operation::new(
                    client
                        .venue(&venue)?
                        .prepare(narrow("the stock", fixes)?, batch)?,
                    |count| Value::Number {
                        number: count as i64,
                    },
                )
            }
            Self::Stock { venue } => Operation::ready(Value::Number {
                number: client.venue(&venue)?.stock()? as i64,
            }),
            Self::Face { user, model, call } => call.start(&client.face(&user, &model)?)?,
            Self::Compare {
                itineraries,
                scheme,
                chained,
                bundle,
            } => Operation::new(
                client.quote(
                    itineraries,
                    QuoteOptions {
                        scheme,
                        chained,
                        bundle,
                    },
                ),
                |quotes| Value::Priced { quotes },
            ),
            Self::Invoice {
                legs,
                billing,
                account,
                reference,
                scheme,
            } => {
                let bill = Bill {
                    provider: billing,
                    account,
                    reference,
                };
                Operation::new(client.invoice(legs, bill, scheme), |receipt| {
                    Value::Billed { receipt }
                })
            }
            Self::Report {
                measure,
                usage,
                scheme,
            } => {
                let usage = usage
                    .into_iter()
                    .map(|(provider, count)| Ok((provider, narrow("a usage", count)?)));
                Operation::new(
                    client.report(measure, usage.collect::<Result<_>>()?, scheme),
                    Value::from,
                )
            }
            Self::Invite { ask, triples } => Operation::new(
                client.invite(SessionTerms {
                    ask: ask.try_into()?,
                    triples,
                })?,
                |session| Value::Invited {
                    invitation: Invitation::new(session),
                },
            ),
            Self::Run {
                invitation,
                input,
                wait_ms,
                allow_semi_honest,
                trusted_cards,
            } => {
                let options = RunOptions {
                    wait: milliseconds(wait_ms),
                    allow_semi_honest,
                    trusted_cards,
                };
                Operation::new(invitation.0.run(input.into(), options), Value::from)
            }
            Self::Match {
                provider,
                name,
                vector,
                largest,
            } => {
                let operation = client.match_provider(
                    provider,
                    name,
                    vector,
                    crate::session::is_bytes(largest)?,
                )?;
                Operation::new(operation, |number| Value::Number {
                    number: number as i64,
                })
            }
        })
    }
}

impl FaceCall {
    fn start(self, face: &Face) -> Result<Operation> {
        Ok(match self {
            Self::Enrol { embedding, grant } => {
                Operation::new(face.enrol(embedding, &grant)?, Value::from)
            }
            Self::Verify { embedding, nonce } => {
                Operation::new(face.verify(embedding, &nonce)?, |assertion| {
                    assertion.map_or(Value::Empty, |text| Value::Text { text })
                })
            }
            Self::Unlock { grant } => Operation::new(face.unlock(&grant)?, Value::from),
            Self::Delete { grant } => Operation::new(face.delete(&grant)?, Value::from),
            Self::AttestationRequest => {
                Operation::new(face.attestation_request(), |bytes| Value::Bytes { bytes })
            }
            Self::EnrolAttested { attestation, grant } => {
                Operation::new(face.enrol_attested(&attestation, &grant)?, Value::from)
            }
        })
    }
}
