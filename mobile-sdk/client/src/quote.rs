//! Quotes, invoices and reports. Their keys last for one call.

use veilway_protocols::quote::invoice::{Bill, Invoicing, Receipt};
use veilway_protocols::quote::price::{Options, Pricing, Quote};
use veilway_protocols::quote::report::Reporting;
use veilway_protocols::quote::{Leg, Provider, Scheme};

use crate::http::Platform;
use crate::{Client, Error, Operation, Result, checks, random};

impl Client {
    /// The totals of each itinerary.
    pub fn quote(&self, itineraries: Vec<Vec<Leg>>, options: Options) -> Operation<Vec<Quote>> {
        self.start(|platform| async move {
            let (platform, itineraries, options) = (&platform, &itineraries, &options);
            let attempt = |known: Vec<Provider>| async move {
                let (state, request) =
                    Pricing::new(itineraries, &known, options, &random()).map_err(explain)?;
                match state.without_providers() {
                    Some(quotes) => quotes.into_iter().collect(),
                    None => state.finish(&platform.quote_step("price", request).await?),
                }
                .map_err(explain)
            };
            let names = Vec::from_iter(itineraries.iter().flatten().map(|leg| &leg.provider));
            platform.with_providers(&names, attempt).await
        })
    }

    /// Has a billing provider record the price of `legs`.
    pub fn invoice(&self, legs: Vec<Leg>, bill: Bill, scheme: Scheme) -> Operation<Receipt> {
        let device_key = self.shared.store.derive_key("veilway invoice 1 origin");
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
        usage: Vec<(String, i64)>,
        scheme: Scheme,
    ) -> Operation<()> {
        self.start(|platform| async move {
            checks::name("measure", &measure)?;
            let counted = |(provider, count)| Ok((provider, checks::narrow("a usage", count)?));
            let usage = usage.into_iter().map(counted).collect::<Result<Vec<_>>>()?;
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
            platform
                .job("/v1/quote/report".into(), request)
                .await
                .map(drop)
        })
    }
}

impl Platform {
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
        let known = self.listed_providers().await?;
        let error = match again_if_lost(|| attempt(known.clone())).await {
            Ok(result) => return Ok(result),
            Err(error) => error,
        };
        if may_be_stale(&error) {
            let current = self.listing().await?.providers;
            if current != known {
                return attempt(current).await;
            }
        }
        Err(error)
    }

    pub(crate) async fn quote_step(&self, name: &str, request: Vec<u8>) -> Result<Vec<u8>> {
        self.providers_job(format!("/v1/quote/{name}"), request)
            .await
    }
}

/// Whether a newer listing of the providers might cure the error.
pub(crate) fn may_be_stale(error: &Error) -> bool {
    match error {
        Error::Provider { code, .. } => {
            ["wrong-key", "currency", "outdated", "downgraded"].contains(&code.as_str())
        }
        other => matches!(other, Error::NotFound(_) | Error::ProviderKey(_)),
    }
}

/// The platform answers a job that asks providers only once. If that reply is lost, the repeat is
/// refused, and `attempt` must start again with fresh keys.
pub(crate) async fn again_if_lost<R, F>(attempt: impl Fn() -> F) -> Result<R>
where
    F: Future<Output = Result<R>>,
{
    for _ in 0..2 {
        match attempt().await {
            Err(error) if error.is_void() => {}
            result => return result,
        }
    }
    Err(Error::Unavailable("its replies keep being lost".into()))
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
