//! One call to `locate` or `prepare`: the protocol's steps, and starting over when they go stale.

use std::sync::Arc;
use std::time::Duration;

use veilway_paillier::SecretKey;
use veilway_protocols::locate::stock::{Batching, Slot, StockedFix};
use veilway_protocols::locate::{Fingerprint, Fix, Signals, Venue, direct, fingerprint};
use zeroize::Zeroizing;

use super::stock::{Item, Stock};
use super::{Located, Map};
use crate::http::Platform;
use crate::store::Turn;
use crate::{Error, Result, Step, random};

const STALE_MAP: &str = "stale-map";

/// Each new start follows a new map or a lost batch, so a few are plenty.
const ATTEMPTS: usize = 4;

/// How long a batch may queue and run. The platform gives up on it no later.
const BATCH_ALLOWANCE: Duration = Duration::from_secs(30 * 60);

const TURN_RECHECK: Duration = Duration::from_millis(200);

const PAILLIER_KEY: &str = "paillier-key";

pub(super) struct Session {
    pub platform: Platform,
    pub stock: Stock,
    pub path: String,
}

impl Session {
    /// Staying silent tells the platform that the scan hears nothing of a layout, and a platform
    /// can serve any layout. So at most the first is met with silence. After it, a scan that hears
    /// nothing goes through the same steps as any other.
    pub async fn locate(
        &self,
        scan: &[(String, f64)],
        cover_traffic: Option<bool>,
    ) -> Result<(Located, Arc<Map>)> {
        // Stock is burned for any request that may have left, so a free one tries the way first.
        if self.platform.connection().is_in_doubt() {
            self.current_map().await?;
        }
        let attempt = |map: Arc<Map>, is_first: bool| async move {
            let signals = (map.venue.signals(scan))
                .map(Zeroizing::new)
                .map_err(Error::invalid_input)?;
            let is_covered = cover_traffic.unwrap_or(map.tiled.is_some());
            if is_first && !is_covered && Zeroizing::new(fingerprint(&signals)).is_empty() {
                return Err(Error::NothingHeard);
            }
            let found = self.fix(&map, &signals).await;
            // Whether this asks for the site must not depend on what the answer gave.
            let map = self.with_current_site(map).await;
            let located = found?.map(|(fix, stocked)| {
                let accuracy = map.site.accuracy(&map.venue, &fix, &signals);
                map.site.describe(fix, stocked, accuracy)
            });
            Ok(located.map(|located| (located, map)))
        };
        let located = self.with_current_map(attempt).await?;
        located.ok_or(Error::NothingHeard)
    }

    /// `map`, with the newer site that an answer has told of. The fix is paid for, so if that
    /// cannot be had, the old one serves.
    async fn with_current_site(&self, map: Arc<Map>) -> Arc<Map> {
        let told = self.platform.take_site_version();
        if told.is_none() || told == map.site.version {
            return map;
        }
        match self.refresh(Some(map.clone())).await {
            Ok(new) if is_same_map(&new, &map) => new,
            _ => map,
        }
    }

    pub async fn current_map(&self) -> Result<Arc<Map>> {
        self.refresh(self.stock.map()?).await
    }

    /// A fix, and whether it came from stock. There is none for a scan that hears nothing, though
    /// every step is taken.
    async fn fix(&self, map: &Map, signals: &Signals) -> Result<Option<(Fix, bool)>> {
        let venue = &map.venue;
        let exact = self.platform.client.allow_classical("an exact fix");
        let taken = match exact {
            Ok(()) => self.stock.take(Item::Fix, venue, &self.platform)?,
            Err(_) => None,
        };
        if let (None, Some(tiled)) = (&taken, &map.tiled) {
            let fix = self.locate_by_tiles(venue, tiled, signals).await?;
            let stocked = false;
            return Ok(fix.map(|fix| (fix, stocked)));
        }
        exact?;
        let fingerprint = &Zeroizing::new(fingerprint(signals));
        let (fix, stocked) = match taken {
            Some((stocked, _loan)) => (self.spend(venue, stocked, fingerprint).await?, true),
            None if venue.shape().allows_direct() => {
                (self.locate_directly(venue, fingerprint).await?, false)
            }
            None => {
                let slot = self.stock.take(Item::Slot, venue, &self.platform)?;
                let (slot, _loan) = slot.ok_or(Error::StockRequired)?;
                let stocked = self.garble(venue, slot).await?;
                (self.spend(venue, stocked, fingerprint).await?, true)
            }
        };
        Ok((!fingerprint.is_empty()).then_some((fix, stocked)))
    }

    async fn spend(
        &self,
        venue: &Venue,
        stocked: StockedFix,
        fingerprint: &Fingerprint,
    ) -> Result<Fix> {
        let expires = stocked.expires;
        let (state, request) = stocked.spend(venue, fingerprint);
        Ok(state.finish(&self.stock_step("release", request, expires).await?)?)
    }

    pub async fn prepare(&self, total: usize, batch: u8) -> Result<usize> {
        if total > 0 {
            self.platform.client.allow_classical("a stocked fix")?;
        }
        // An app that tops up before going in should learn here that its stock is stale.
        self.current_map().await?;
        let _turn = self.turn_to_prepare(total).await?;
        self.with_current_map(|map, _| async move {
            let venue = &map.venue;
            let start = self.stock.count(Item::Fix, venue)?;
            for done in start..total {
                self.report(done, total).await;
                let (slot, _loan) = match self.stock.take(Item::Slot, venue, &self.platform)? {
                    Some((slot, loan)) => (slot, Some(loan)),
                    None => (self.make_batch(venue, batch).await?, None),
                };
                let fix = self.garble(venue, slot).await?;
                self.stock.put(Item::Fix, venue, fix.expires, &fix)?;
            }
            self.report(total, total).await;
            self.stock.count(Item::Fix, venue)
        })
        .await
    }

    /// Calls that prepare at once would each make all that is missing, so they take turns. One
    /// that is waiting needs no turn once another has made its `total`.
    async fn turn_to_prepare(&self, total: usize) -> Result<Option<Turn>> {
        let (client, cause) = (
            &self.platform.client,
            "another call is preparing this stock",
        );
        let mut seen = None;
        let mut deadline = client.now();
        loop {
            let turn = self.stock.try_turn()?;
            let done = self.stock.size()?;
            if turn.is_some() || done >= total {
                return Ok(turn);
            }
            if seen.replace(done) != Some(done) {
                self.report(done, total).await;
                deadline = client.now() + BATCH_ALLOWANCE;
            }
            if client.now() >= deadline {
                return Err(Error::Unavailable(cause.into()));
            }
            self.platform.pause(TURN_RECHECK, cause).await?;
        }
    }

    async fn report(&self, done: usize, total: usize) {
        self.platform.host.ask(Step::Progress { done, total }).await;
    }

    /// `attempt` gets the map, and whether this is the call's first attempt.
    async fn with_current_map<R, F>(&self, attempt: impl Fn(Arc<Map>, bool) -> F) -> Result<R>
    where
        F: Future<Output = Result<R>>,
    {
        let mut map = match self.stock.map()? {
            Some(map) if map.is_protocol_known => map,
            _ => self.refresh(None).await?,
        };
        for number in 0..ATTEMPTS {
            match attempt(map.clone(), number == 0).await {
                Err(error) if error.is_void() => {}
                Err(error) if error.is_refusal(STALE_MAP) => map = self.refresh(Some(map)).await?,
                // The platform has not been asked, and a newer map may tell another story.
                Err(error @ (Error::NothingHeard | Error::StockRequired)) => {
                    let current = self.refresh(Some(map.clone())).await?;
                    if is_same_map(&current, &map) {
                        return Err(error);
                    }
                    map = current;
                }
                result => return result,
            }
        }
        Err(Error::Unavailable(
            "it keeps voiding what was prepared".into(),
        ))
    }

    /// The platform's current map, which is `known` itself if that is still current.
    async fn refresh(&self, known: Option<Arc<Map>>) -> Result<Arc<Map>> {
        let known = known.filter(|map| map.is_protocol_known);
        let path = format!("{}/layout?directory=true&site=true", self.path);
        let tag = known.as_ref().map(|map| map.tag());
        match (self.platform.get(path, tag).await?, known) {
            (None, Some(known)) => Ok(known),
            (reply, _) => self.stock.replace_map(&reply.unwrap_or_default()),
        }
    }

    async fn locate_directly(&self, venue: &Venue, fingerprint: &Fingerprint) -> Result<Fix> {
        let (state, request) = direct::Opening::new(venue, fingerprint, &random());
        let (state, request) = state.next(&self.step("open", request).await?)?;
        let (state, request) = state.next(&self.step("shares", request).await?)?;
        Ok(state.finish(&self.step("release", request).await?)?)
    }

    /// Stores all of a new batch but one slot, which it returns.
    async fn make_batch(&self, venue: &Venue, fixes: u8) -> Result<Slot> {
        let key = self.paillier_key()?;
        let (state, request) = Batching::new(venue, &key, fixes, &random())?;
        let path = format!("{}/locate/batch", self.path);
        let mut slots = state.finish(
            &self
                .platform
                .long_job(path, request, BATCH_ALLOWANCE)
                .await?,
        )?;
        for slot in slots.drain(1..) {
            self.stock.put(Item::Slot, venue, slot.expires, &slot)?;
        }
        Ok(slots.remove(0))
    }

    async fn garble(&self, venue: &Venue, slot: Slot) -> Result<StockedFix> {
        let expires = slot.expires;
        let (state, request) = slot.open(venue);
        let (state, request) = state.next(&self.stock_step("slot", request, expires).await?)?;
        Ok(state.finish(&self.stock_step("circuit", request, expires).await?)?)
    }

    /// Whatever voided this item has also voided those made before it.
    async fn stock_step(&self, name: &str, request: Vec<u8>, expires: u64) -> Result<Vec<u8>> {
        let reply = self.step(name, request).await;
        if reply.as_ref().is_err_and(Error::is_void) {
            self.stock.discard_until(expires)?;
        }
        reply
    }

    pub async fn step(&self, name: &str, request: Vec<u8>) -> Result<Vec<u8>> {
        let path = format!("{}/locate/{name}", self.path);
        self.platform.job(path, request).await
    }

    fn paillier_key(&self) -> Result<SecretKey> {
        let store = &self.platform.client.shared.store;
        if let Some(bytes) = store.read::<Zeroizing<Vec<u8>>>(PAILLIER_KEY)? {
            return SecretKey::from_bytes(&bytes).map_err(|error| Error::State(error.to_string()));
        }
        let key = SecretKey::generate(&random());
        store.write(PAILLIER_KEY, &key.to_bytes())?;
        Ok(key)
    }
}

/// Their sites may differ.
fn is_same_map(one: &Map, other: &Map) -> bool {
    let [one, other] = [one, other].map(|map| map.venue.layout());
    one.version == other.version && one.places == other.places
}
