//! What the operator offers: its venues, and its providers with their plans and stops.

use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use veilway_protocols::quote::Provider;

use crate::http::Platform;
use crate::{Client, Operation, Result, check_name, lock};

/// A provider's old key still works for a while after a rotation, so its listing can be kept.
const KEEP: Duration = Duration::from_secs(600);

/// The venues and the providers.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listing {
    /// The venues' names.
    pub venues: Vec<String>,
    /// The providers whose nodes have connected.
    pub providers: Vec<Provider>,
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
    /// Lists the operator's venues and providers.
    pub fn listing(&self) -> Operation<Listing> {
        self.start(|platform| async move { platform.listing().await })
    }

    /// Fetches one provider's catalogue.
    pub fn catalogue(&self, provider: &str) -> Result<Operation<Catalogue>> {
        check_name("provider", provider)?;
        let path = format!("/v1/catalogue/{provider}");
        Ok(self.start(|platform| async move { platform.json(path).await }))
    }
}

impl<T> Platform<T> {
    /// The providers as last listed, unless that is old.
    pub fn known_providers(&self) -> Option<Vec<Provider>> {
        let known = lock(&self.client.0.providers).clone();
        known
            .filter(|(listed, _)| listed.elapsed() < KEEP)
            .map(|(_, providers)| providers)
    }

    pub async fn listing(&self) -> Result<Listing> {
        let listing: Listing = self.json("/v1/catalogue".into()).await?;
        *lock(&self.client.0.providers) = Some((Instant::now(), listing.providers.clone()));
        Ok(listing)
    }

    async fn json<D: DeserializeOwned>(&self, path: String) -> Result<D> {
        let bytes = self.get(path, None).await?.unwrap_or_default();
        Ok(serde_json::from_slice(&bytes).map_err(|_| veilway_protocols::Error::Malformed)?)
    }
}
