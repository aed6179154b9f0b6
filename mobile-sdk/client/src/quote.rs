//! Quotes, invoices and reports. Their keys last for one call.

use std::time::Duration;

use veilway_protocols::quote::invoice::{Bill, Invoicing, Receipt};
use veilway_protocols::quote::price::{Options, Pricing, Quote};
use veilway_protocols::quote::report::Reporting;
use veilway_protocols::quote::{Leg, Provider, Scheme};

use crate::http::Platform;
use crate::{Client, Error, Operation, Result, check_name, random};

impl Client {
    /// The totals of each itinerary.
    pub fn quote(&self, itineraries: Vec<Vec<Leg>>, options: Options) -> Operation<Vec<Quote>> {
        self.start(|platform| async move {
            let (platform, itineraries, options) = (&platform, &itineraries, &options);
            let attempt = |known: Vec<Provider>| async move {
                let (state, request) =
                    Pricing::new(itineraries, &known, options, &random()).map_err(explain)?;
                state
                    .finish(&platform.quote_step("price", request).await?)
                    .map_err(explain)
            };
            let names = Vec::from_iter(itineraries.iter().flatten().map(|leg| &leg.provider));
            platform.with_providers(&names, attempt).await
        })
    }

    /// Has a billing provider record the price of `legs`.
    pub fn invoice(&self, legs: Vec<Leg>, bill: Bill, scheme: Scheme) -> Operation<Receipt> {
        let device_key = self.0.store.derive_key("veilway invoice 1 origin");
        self.start(|platform| async move {
            let (platform, legs, bill, device_key) = (&platform, &legs, &bill, &device_key);
            let attempt = |known: Vec<Provider>| async move {
                let (state, request) =
                    Invoicing::new(legs, &known, scheme, bill, device_key, &random())
                        .map_err(explain)?;
                let request = state
                    .order(&platform.quote_step("key", request).await?)
                    .map_err(explain)?;
                state
                    .finish(&platform.quote_step("price", request).await?)
                    .map_err(explain)
            };
            let names =
                Vec::from_iter(legs.iter().map(|leg| &leg.provider).chain([&bill.provider]));
            platform.with_providers(&names, attempt).await
        })
    }

    /// Tells the operator the sum of each provider's rate for `measure` times the usage there.
    pub fn report(
        &self,
        measure: String,
        usage: Vec<(String, u64)>,
        scheme: Scheme,
    ) -> Operation<()> {
        self.start(|platform| async move {
            check_name("measure", &measure)?;
            let (platform, measure, usage) = (&platform, &measure, &usage);
            let attempt = |known: Vec<Provider>| async move {
                let (state, request) =
                    Reporting::new(measure, usage, &known, scheme, &random()).map_err(explain)?;
                state
                    .next(&platform.quote_step("rates", request).await?)
                    .map_err(explain)
            };
            let names = Vec::from_iter(usage.iter().map(|(name, _)| name));
            let request = platform.with_providers(&names, attempt).await?;
            // This step alone is never started again, as the report could count twice.
            platform.quote_step("report", request).await.map(drop)
        })
    }
}

impl<T> Platform<T> {
    /// Gives `attempt` the providers with these names, once their keys are trusted. Tries once
    /// more, with fresh keys, if a reply was lost, and again if a provider's listing has changed.
    async fn with_providers<R, F>(
        &self,
        names: &[&String],
        attempt: impl Fn(Vec<Provider>) -> F,
    ) -> Result<R>
    where
        F: Future<Output = Result<R>>,
    {
        let attempt = |mut listed: Vec<Provider>| {
            listed.retain(|provider| names.contains(&&provider.name));
            let trusted = listed.into_iter().map(|one| self.client.trusted(one));
            let started = trusted.collect::<Result<_>>().map(&attempt);
            async { started?.await }
        };
        let known = match self.known_providers() {
            Some(known) => known,
            None => self.listing().await?.providers,
        };
        let mut outcome = attempt(known.clone()).await;
        if outcome.as_ref().is_err_and(Error::is_void) {
            outcome = attempt(known.clone()).await;
        }
        let error = match outcome {
            Ok(result) => return Ok(result),
            Err(error) => error,
        };
        let may_be_stale = match &error {
            Error::Provider { code, .. } => ["wrong-key", "currency"].contains(&code.as_str()),
            other => matches!(other, Error::NotFound(_) | Error::ProviderKey(_)),
        };
        if may_be_stale {
            let current = self.listing().await?.providers;
            if current != known {
                return attempt(current).await;
            }
        }
        Err(error)
    }

    async fn quote_step(&self, name: &str, request: Vec<u8>) -> Result<Vec<u8>> {
        self.job(format!("/v1/quote/{name}"), request, Duration::ZERO)
            .await
    }
}

pub(crate) fn explain(error: veilway_protocols::Error) -> Error {
    use veilway_protocols::Error::{Invalid, Provider, UnknownProvider};
    match error {
        Provider {
            provider,
            code,
            detail,
        } => Error::Provider {
            provider,
            code,
            detail,
        },
        UnknownProvider(_) => Error::NotFound(error.to_string()),
        Invalid(rule) => Error::InvalidInput(rule),
        other => other.into(),
    }
}
