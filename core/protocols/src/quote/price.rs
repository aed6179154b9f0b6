//! The device's side of a quote.

use serde::Serialize;
use veilway_seal::{Parameters, Purpose, SecretKey};
use zeroize::Zeroizing;

use super::messages::{Request, Step};
use super::order::{Trip, Wanted, answer};
use super::{Leg, Provider, SLOTS, Scheme, discount_slot, limits};
use crate::error::require;
use crate::{Error, Result, Seed, wire};

/// How a quote is made.
#[derive(Clone, Debug)]
pub struct Options {
    /// The scheme.
    pub scheme: Scheme,
    /// Whether the providers add up the total among themselves, in place of the platform.
    pub chained: bool,
    /// The provider to ask for a discount on the whole price.
    pub bundle: Option<String>,
}

/// The totals of one itinerary. A figure is None if any provider does not know its part.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Quote {
    /// The price, in the currency's minor unit.
    pub amount: u64,
    /// An ISO 4217 code.
    pub currency: String,
    /// The decimal places of its minor unit.
    pub digits: u8,
    /// Whether tax is still to be added to some of the price.
    pub tax_to_add: bool,
    /// The time on the way.
    pub seconds: Option<u64>,
    /// The distance.
    pub metres: Option<u64>,
    /// The CO2.
    pub co2_grams: Option<u64>,
    /// Whether the bundle's discount applied. None with no bundle, or if its node is of release 1.
    pub bundle_applied: Option<bool>,
}

/// Waits for the encrypted totals.
pub struct Pricing {
    parameters: &'static Parameters,
    key: SecretKey,
    seed: Zeroizing<Seed>,
    itineraries: usize,
    providers: Vec<Provider>,
}

impl Pricing {
    /// The state and its request. The seed must serve this quote only.
    pub fn new(
        itineraries: &[Vec<Leg>],
        known: &[Provider],
        options: &Options,
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        let purpose = options
            .bundle
            .as_ref()
            .map_or(Purpose::Sum, |_| Purpose::Product);
        let parameters = Parameters::of(options.scheme, purpose);
        let mut trip = Trip::new(itineraries, known, parameters)?;
        if let Some(sponsor) = &options.bundle {
            let is_in =
                |legs: &Vec<Leg>, name: &String| legs.iter().any(|leg| leg.provider == *name);
            let names = || {
                trip.providers
                    .iter()
                    .map(|provider| &provider.name)
                    .chain([sponsor])
            };
            require(
                itineraries
                    .iter()
                    .all(|legs| names().all(|name| is_in(legs, name))),
                || {
                    "with a bundle, every itinerary must have the same providers, and the bundle's among them".into()
                },
            )?;
            trip.providers
                .sort_by_key(|provider| provider.name == *sponsor);
        }

        let key = SecretKey::generate(parameters, seed);
        let public = key.public_key(seed);
        let relinearisation_key = options
            .bundle
            .as_ref()
            .map(|_| key.relinearisation_key(seed));
        let step = Step::Price {
            chained: options.chained,
            orders: trip.seal(parameters, &public, Wanted::Quote, seed)?,
            key: public.into(),
            relinearisation_key: relinearisation_key.unwrap_or_default().into(),
            bill: None,
        };
        let state = Self {
            parameters,
            key,
            seed: Zeroizing::new(*seed),
            itineraries: itineraries.len(),
            providers: trip.providers.into_iter().cloned().collect(),
        };
        Ok((
            state,
            wire::encode(&Request {
                parameters: parameters.name.into(),
                step,
            }),
        ))
    }

    /// Takes the reply to `price`.
    pub fn finish(self, reply: &[u8]) -> Result<Vec<Quote>> {
        let discount = discount_slot(self.itineraries);
        let total = answer(reply, &[&self.seed])?;
        let slots = self.key.decrypt(&total, discount + 1)?;
        let (used, spare) = slots[..discount].split_at(self.itineraries * SLOTS);
        if spare.iter().any(|&slot| slot != 0) || used.iter().any(|&slot| slot < 0) {
            return Err(Error::Provider {
                provider: Vec::from_iter(self.providers.iter().map(|one| one.name.as_str()))
                    .join(" or "),
                code: "malformed".into(),
                detail: "the total does not decrypt".into(),
            });
        }
        // Like every slot of a product, it is in hundredths.
        let bundle_applied = (slots[discount] != 0).then_some(slots[discount] == 200);
        used.as_chunks()
            .0
            .iter()
            .map(|slots| self.quote(slots, bundle_applied))
            .collect()
    }

    fn quote(&self, slots: &[i64; SLOTS], bundle_applied: Option<bool>) -> Result<Quote> {
        // After a product every slot is in hundredths. Half a minor unit is rounded up.
        let unit = if self.parameters.purpose == Purpose::Product {
            100
        } else {
            1
        };
        let slots = slots.map(|slot| (slot as u64 + unit / 2) / unit);
        let bound = limits(self.parameters).1;
        require(slots.iter().all(|&slot| slot <= bound), || {
            format!(
                "a total is over {bound}, the most that {} carries",
                self.parameters.name
            )
        })?;
        let known = |at: usize| (slots[at + 3] == 0).then_some(slots[at]);
        Ok(Quote {
            amount: slots[0],
            currency: self.providers[0].currency.clone(),
            digits: self.providers[0].digits,
            tax_to_add: slots[7] > 0,
            seconds: known(1),
            metres: known(2),
            co2_grams: known(3),
            bundle_applied,
        })
    }
}
