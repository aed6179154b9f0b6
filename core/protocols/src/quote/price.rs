//! The device's side of a quote.

use serde::Serialize;
use veilway_seal::{Parameters, Purpose, SecretKey};
use zeroize::Zeroizing;

use super::messages::{Request, Step};
use super::order::{Trip, Wanted, answer, failure};
use super::own_legs::OwnLegs;
use super::{Leg, Provider, SLOTS, Scheme, discount_slot, limits};
use crate::error::require;
use crate::{Error, Result, Seed, wire};

/// ISO 4217's code for no currency, which is that of a request with no provider.
const NO_CURRENCY: &str = "XXX";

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

impl Options {
    /// Whether one request can price these itineraries.
    pub fn check(&self, itineraries: &[Vec<Leg>], known: &[Provider]) -> Result<()> {
        self.trip(itineraries, known).map(drop)
    }

    fn parameters(&self) -> &'static Parameters {
        let purpose = (self.bundle.as_ref()).map_or(Purpose::Sum, |_| Purpose::Product);
        Parameters::of(self.scheme, purpose)
    }

    /// The bundle's provider comes last.
    fn trip<'a>(&self, itineraries: &[Vec<Leg>], known: &'a [Provider]) -> Result<Trip<'a>> {
        let mut trip = Trip::new(itineraries, known, self.parameters())?;
        if let Some(sponsor) = &self.bundle {
            let has_all = |legs: &Vec<Leg>| {
                let names = trip.providers.iter().map(|provider| &provider.name);
                (names.chain([sponsor])).all(|name| legs.iter().any(|leg| leg.provider == *name))
            };
            require(trip.rides.iter().all(has_all), || {
                "with a bundle, every itinerary must have the same providers, and the bundle's among them".into()
            })?;
            trip.providers
                .sort_by_key(|provider| provider.name == *sponsor);
        }
        Ok(trip)
    }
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
    itineraries: Vec<Vec<Leg>>,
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
        let parameters = options.parameters();
        let trip = options.trip(itineraries, known)?;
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
            itineraries: itineraries.to_vec(),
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

    /// The totals, if no leg has a provider. The request is then not to be sent.
    pub fn without_providers(&self) -> Option<Vec<Result<Quote>>> {
        let quote = |legs: &Vec<Leg>| self.quote(legs, &[0; SLOTS], None);
        (self.providers.is_empty()).then(|| self.itineraries.iter().map(quote).collect())
    }

    /// Takes the reply to `price`.
    pub fn finish(self, reply: &[u8]) -> Result<Vec<Quote>> {
        self.decrypt(reply)?.into_iter().collect()
    }

    /// Takes the reply to `price`, and gives each itinerary its own outcome. It has none if only
    /// others are at fault, and can be asked for again. At least one has an outcome.
    ///
    /// Nothing is left to ask again once a total has come: a platform could shift it, and see from
    /// the next request how it decrypted.
    pub fn finish_each(self, reply: &[u8]) -> Vec<Option<Result<Quote>>> {
        if let Some(errors) = self.blame(reply) {
            return errors.into_iter().map(|error| error.map(Err)).collect();
        }
        match self.decrypt(reply) {
            Ok(quotes) => quotes.into_iter().map(Some).collect(),
            Err(error) => vec![Some(Err(error)); self.itineraries.len()],
        }
    }

    /// If one of the trip's providers failed, the error of each itinerary that it names, or else of
    /// each that it is in.
    fn blame(&self, reply: &[u8]) -> Option<Vec<Option<Error>>> {
        let (provider, refusal) = failure(&wire::decode(reply).ok()?, &[&self.seed])?;
        let errors = |error_at: &dyn Fn(usize) -> Option<Error>| {
            let is_own = |leg: &Leg| leg.mode.is_none() && leg.provider == provider;
            let each = self.itineraries.iter().enumerate();
            let errors = Vec::from_iter(
                each.map(|(at, legs)| error_at(at).filter(|_| legs.iter().any(is_own))),
            );
            errors.iter().any(Option::is_some).then_some(errors)
        };
        errors(&|at| refusal.of_itinerary(&provider, at))
            .or_else(|| errors(&|_| Some(refusal.by(&provider))))
    }

    fn decrypt(&self, reply: &[u8]) -> Result<Vec<Result<Quote>>> {
        let discount = discount_slot(self.itineraries.len());
        let total = answer(reply, &[&self.seed])?;
        let slots = self.key.decrypt(&total, discount + 1)?;
        let (used, spare) = slots[..discount].split_at(self.itineraries.len() * SLOTS);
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
        let each = self.itineraries.iter().zip(used.as_chunks().0);
        Ok(Vec::from_iter(each.map(|(legs, slots)| {
            self.quote(legs, slots, bundle_applied)
        })))
    }

    fn quote(
        &self,
        legs: &[Leg],
        slots: &[i64; SLOTS],
        bundle_applied: Option<bool>,
    ) -> Result<Quote> {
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
        let first = self.providers.first();
        Ok(OwnLegs::of(legs).add_to(Quote {
            amount: slots[0],
            currency: first.map_or(NO_CURRENCY, |one| &one.currency).into(),
            digits: first.map_or(0, |one| one.digits),
            tax_to_add: slots[7] > 0,
            seconds: known(1),
            metres: known(2),
            co2_grams: known(3),
            bundle_applied,
        }))
    }
}
