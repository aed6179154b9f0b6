//! The device's side of a report: providers' private rates, weighed by its private usage.

use veilway_seal::{Parameters, PublicKey, Purpose};
use zeroize::Zeroizing;

use super::messages::{Request, Step};
use super::order::{answers, blame, find};
use super::provider::rate_context;
use super::{Provider, Scheme, limits};
use crate::envelope::{self, Identity};
use crate::error::require;
use crate::{Error, Result, Seed, derive, wire};

/// Waits for the rates.
pub struct Reporting<'a> {
    parameters: &'static Parameters,
    measure: &'a str,
    usage: Vec<(&'a Provider, u32)>,
    identity: Identity,
    seed: Zeroizing<Seed>,
}

impl<'a> Reporting<'a> {
    /// The state, and the request for `rates`. The seed must serve this report only.
    pub fn new(
        measure: &'a str,
        usage: &[(String, u64)],
        known: &'a [Provider],
        scheme: Scheme,
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        let parameters = Parameters::of(scheme, Purpose::Flooded);
        let (most, bound) = limits(parameters);
        require(
            (1..=most).contains(&usage.len()) && usage.iter().all(|(_, used)| *used <= bound),
            || {
                format!(
                    "a report takes 1 to {most} providers, each with a whole number from 0 to {bound}"
                )
            },
        )?;
        let weighed = usage
            .iter()
            .map(|(name, used)| Ok((find(known, name)?, *used as u32)));
        let mut usage = weighed.collect::<Result<Vec<_>>>()?;
        usage.sort_by_key(|(provider, _)| &provider.name);

        let identity = Identity::new(&derive(seed, "identity"));
        let providers = Vec::from_iter(usage.iter().map(|(provider, _)| provider.name.clone()));
        let reply_key = identity.address.encryption_key;
        let step = if usage.iter().any(|(provider, _)| provider.is_post_quantum()) {
            Step::XWingRates {
                measure: measure.into(),
                providers,
                reply_key,
                x_wing_key: identity.x_wing_key(),
            }
        } else {
            Step::Rates {
                measure: measure.into(),
                providers,
                reply_key,
            }
        };
        let state = Self {
            parameters,
            measure,
            usage,
            identity,
            seed: derive(seed, "noise"),
        };
        Ok((
            state,
            wire::encode(&Request {
                parameters: parameters.name.into(),
                step,
            }),
        ))
    }

    /// Takes the reply to `rates`, and returns the request for `report`.
    pub fn next(self, reply: &[u8]) -> Result<Vec<u8>> {
        let (entry, key, rates) = answers(reply, &[])?;
        if rates.len() != self.usage.len() {
            return Err(Error::Malformed);
        }
        let context = rate_context(
            self.parameters,
            &key,
            self.measure,
            &self.identity.address.encryption_key,
        );
        let mut sum = PublicKey::from_bytes(self.parameters, &key)?.encrypt_zero(&self.seed);
        for ((provider, used), sealed) in self.usage.iter().zip(&rates) {
            let signed = self.open(provider, &context, sealed)?;
            let mut add = || {
                Ok(sum.add_weighted(
                    envelope::verify(&provider.address.signing_key, &context, &signed)?,
                    *used,
                )?)
            };
            add().map_err(blame(provider))?;
        }
        let step = Step::Report {
            entry,
            sum: sum.flood(&self.seed).into(),
        };
        Ok(wire::encode(&Request {
            parameters: self.parameters.name.into(),
            step,
        }))
    }

    /// A node that has an X-Wing key seals to X25519 only if the device's was kept from it.
    fn open(
        &self,
        provider: &Provider,
        context: &[u8],
        sealed: &[u8],
    ) -> Result<Zeroizing<Vec<u8>>> {
        let either = || self.identity.open(context, sealed).map_err(blame(provider));
        if !provider.is_post_quantum() {
            return either();
        }
        self.identity.open_x_wing(context, sealed).or_else(|_| {
            either()?;
            Err(Error::Provider {
                provider: provider.name.clone(),
                code: "downgraded".into(),
                detail: "its node was not given this device's post-quantum key".into(),
            })
        })
    }
}
