//! What the operator offers: its venues, and its providers with their plans and stops.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use veilway_protocols::quote::Provider;

use crate::http::Platform;
use crate::{Client, Operation, Result, checks, lock};

/// A provider's old key still works for a while after a rotation, so its listing can be kept.
const KEEP: Duration = Duration::from_secs(600);

#[derive(Deserialize)]
pub(crate) struct Listing {
    venues: Vec<String>,
    /// Those whose nodes have connected.
    pub providers: Vec<Provider>,
}

/// What an app sees of a provider.
#[derive(Serialize)]
pub struct ListedProvider {
    /// What a leg calls it.
    pub name: String,
    /// That of its prices.
    pub currency: String,
}

/// What a leg with one provider can name.
#[derive(Serialize, Deserialize)]
pub struct Catalogue {
    /// Pricing plans.
    pub plans: Vec<Item>,
    /// Stops and stations.
    pub stops: Vec<Item>,
    /// Routes.
    pub routes: Vec<Item>,
    /// Rider categories.
    pub rider_categories: Vec<Item>,
    /// Fare media.
    pub fare_media: Vec<Item>,
    /// The measures that it has a rate for.
    pub measures: Vec<String>,
}

/// An id for a leg, and a name for people.
#[derive(Serialize, Deserialize)]
pub struct Item {
    /// The id.
    pub id: String,
    /// The name.
    pub name: String,
}

impl Client {
    /// The names of the operator's venues.
    pub fn venues(&self) -> Operation<Vec<String>> {
        self.start(|platform| async move { Ok(platform.listing().await?.venues) })
    }

    /// The providers whose nodes have connected.
    pub fn providers(&self) -> Operation<Vec<ListedProvider>> {
        self.start(|platform| async move {
            let listed = |Provider { name, currency, .. }| ListedProvider { name, currency };
            let providers = platform.listing().await?.providers;
            Ok(providers.into_iter().map(listed).collect())
        })
    }

    /// Fetches one provider's catalogue.
    pub fn catalogue(&self, provider: String) -> Operation<Catalogue> {
        self.start(|platform| async move {
            checks::name("provider", &provider)?;
            platform.json(format!("/v1/catalogue/{provider}")).await
        })
    }
}

impl Platform {
    /// The providers as last listed, unless that is old.
    pub async fn listed_providers(&self) -> Result<Vec<Provider>> {
        let known = lock(&self.client.shared.providers).clone();
        match known.filter(|(listed, _)| self.client.now() - *listed < KEEP) {
            Some((_, providers)) => Ok(providers),
            None => Ok(self.listing().await?.providers),
        }
    }

    /// A provider with no valid name is left out. No app could pin it, and it would be given the
    /// legs that are meant for none: walks, and those that a planner's table does not cover.
    pub async fn listing(&self) -> Result<Listing> {
        let mut listing: Listing = self.json("/v1/catalogue".into()).await?;
        (listing.providers).retain(|provider| checks::name("provider", &provider.name).is_ok());
        *lock(&self.client.shared.providers) = Some((self.client.now(), listing.providers.clone()));
        Ok(listing)
    }

    async fn json<D: DeserializeOwned>(&self, path: String) -> Result<D> {
        let bytes = self.get_json(path).await?;
        Ok(serde_json::from_slice(&bytes).map_err(|_| veilway_protocols::Error::Malformed)?)
    }
}
