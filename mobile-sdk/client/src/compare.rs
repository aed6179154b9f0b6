//! A quote or an error for each of a planner's itineraries.
//!
//! Itineraries share requests as far as they fit. When a provider fails one, those that are not at
//! fault are asked for again, which works with platforms and nodes of every release.

use std::slice;

use veilway_protocols::quote::price::{Options, Pricing, Quote};
use veilway_protocols::quote::{Leg, Provider};

use crate::http::Platform;
use crate::quote::{again_if_lost, explain, may_be_stale};
use crate::{Client, Error, Operation, Result, checks, random};

const MAX_ITINERARIES: usize = 64;

struct Itinerary {
    legs: Vec<Leg>,
    /// With no bundle, unless its provider has one of the legs.
    options: Options,
    outcome: Option<Result<Quote>>,
}

impl Itinerary {
    fn new(legs: Vec<Leg>, options: &Options) -> Self {
        let mut itinerary = Self {
            legs,
            options: options.clone(),
            outcome: None,
        };
        if (options.bundle.as_ref()).is_some_and(|sponsor| !itinerary.awaits(sponsor)) {
            itinerary.options.bundle = None;
        }
        itinerary
    }

    fn awaits(&self, provider: &str) -> bool {
        self.outcome.is_none() && self.legs.iter().any(|leg| leg.provider == provider)
    }

    /// No listing cures a leg that a planner's table left out, and asking would show that one is.
    fn may_be_stale(&self) -> bool {
        let can_be_listed =
            |leg: &Leg| leg.mode.is_some() || checks::name("provider", &leg.provider).is_ok();
        matches!(&self.outcome, Some(Err(error)) if may_be_stale(error))
            && self.legs.iter().all(can_be_listed)
    }
}

/// The itineraries of one request.
struct Batch {
    positions: Vec<usize>,
    itineraries: Vec<Vec<Leg>>,
    options: Options,
}

impl Batch {
    /// The first itinerary that has no outcome, and all later ones that fit beside it.
    fn next(all: &[Itinerary], known: &[Provider]) -> Option<Self> {
        let mut open = all
            .iter()
            .enumerate()
            .filter(|(_, one)| one.outcome.is_none());
        let (position, first) = open.next()?;
        let mut batch = Self {
            positions: vec![position],
            itineraries: vec![first.legs.clone()],
            options: first.options.clone(),
        };
        for (position, one) in open.filter(|(_, one)| one.options.bundle == first.options.bundle) {
            batch.itineraries.push(one.legs.clone());
            match batch.options.check(&batch.itineraries, known) {
                Ok(()) => batch.positions.push(position),
                Err(_) => drop(batch.itineraries.pop()),
            }
        }
        Some(batch)
    }

    async fn price(
        &self,
        platform: &Platform,
        known: &[Provider],
    ) -> Result<Vec<Option<Result<Quote>>>> {
        let (state, request) =
            Pricing::new(&self.itineraries, known, &self.options, &random()).map_err(explain)?;
        let outcomes = match state.without_providers() {
            Some(quotes) => quotes.into_iter().map(Some).collect(),
            None => match platform.quote_step("price", request).await {
                // A provider has been deleted since it was listed.
                Err(error @ Error::NotFound(_)) => {
                    return Ok(vec![Some(Err(error)); self.positions.len()]);
                }
                reply => state.finish_each(&reply?),
            },
        };
        let explained = outcomes.into_iter().map(|one| Some(one?.map_err(explain)));
        Ok(explained.collect())
    }
}

impl Client {
    /// Each itinerary's totals, or why it has none. The call itself fails only for what concerns
    /// them all, such as the network or the quota.
    pub fn compare_each(
        &self,
        itineraries: Vec<Vec<Leg>>,
        options: Options,
    ) -> Operation<Vec<Result<Quote>>> {
        self.start(|platform| async move {
            if itineraries.len() > MAX_ITINERARIES {
                let rule = format!("up to {MAX_ITINERARIES} itineraries can be compared");
                return Err(Error::InvalidInput(rule));
            }
            let with_options = |legs| Itinerary::new(legs, &options);
            let mut all = Vec::from_iter(itineraries.into_iter().map(with_options));
            let listed = platform.listed_providers().await?;
            price_open(&platform, &mut all, &listed).await?;
            if all.iter().any(Itinerary::may_be_stale) {
                let current = platform.listing().await?.providers;
                if current != listed {
                    for one in all.iter_mut().filter(|one| one.may_be_stale()) {
                        one.outcome = None;
                    }
                    price_open(&platform, &mut all, &current).await?;
                }
            }
            (all.into_iter().map(|one| one.outcome.ok_or(Error::Bug))).collect()
        })
    }
}

/// Gives an outcome to each itinerary that has none.
async fn price_open(platform: &Platform, all: &mut [Itinerary], listed: &[Provider]) -> Result<()> {
    let known = trusted(&platform.client, all, listed);
    for one in all.iter_mut().filter(|one| one.outcome.is_none()) {
        let checked = one.options.check(slice::from_ref(&one.legs), &known);
        one.outcome = checked.err().map(|error| Err(explain(error)));
    }
    while let Some(batch) = Batch::next(all, &known) {
        let outcomes = again_if_lost(|| batch.price(platform, &known)).await?;
        for (&position, outcome) in batch.positions.iter().zip(outcomes) {
            all[position].outcome = outcome;
        }
    }
    Ok(())
}

/// The providers that are awaited and whose keys are trusted. Any other fails its itineraries.
fn trusted(client: &Client, all: &mut [Itinerary], listed: &[Provider]) -> Vec<Provider> {
    let mut known = Vec::new();
    for provider in listed {
        let awaiting = Vec::from_iter(all.iter_mut().filter(|one| one.awaits(&provider.name)));
        if awaiting.is_empty() {
            continue;
        }
        match client.trusted(provider.clone()) {
            Ok(provider) => known.push(provider),
            Err(error) => {
                for one in awaiting {
                    one.outcome = Some(Err(error.clone()));
                }
            }
        }
    }
    known
}
