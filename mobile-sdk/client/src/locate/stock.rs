//! A venue's files: its layout, site and plans, and the stock and the ticket for that map.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::{ByteBuf, Bytes};
use veilway_protocols::locate::messages::Ticket;
use veilway_protocols::locate::tiled::Directory;
use veilway_protocols::locate::{Layout, MapVersion, Venue};
use veilway_protocols::wire;

use super::Map;
use super::site::Description;
use crate::http::Platform;
use crate::loan::Loan;
use crate::store::Turn;
use crate::{Client, Result, file_name, lock, random_name, unix_time};

const LAYOUT: &str = "layout";
const DIRECTORY: &str = "directory";
const SITE: &str = "site";
const PLANS: &str = "plans";
const TICKET: &str = "ticket";

#[derive(Clone, Copy)]
pub(super) enum Item {
    /// Shares with no circuit yet.
    Slot,
    /// A fix that is ready.
    Fix,
}

pub(super) struct Stock {
    client: Client,
    directory: String,
}

impl Stock {
    pub fn new(client: &Client, name: &str) -> Self {
        Self {
            client: client.clone(),
            directory: format!("locate/{}", file_name(name)),
        }
    }

    pub fn map(&self) -> Result<Option<Arc<Map>>> {
        if let Some(map) = lock(&self.client.shared.layouts).get(&self.directory) {
            return Ok(Some(map.clone()));
        }
        let store = &self.client.shared.store;
        let Some(layout) = store.read::<Layout>(&self.path(LAYOUT))? else {
            return Ok(None);
        };
        let stored = store.read::<(MapVersion, Option<Directory>)>(&self.path(DIRECTORY))?;
        let map = match stored.filter(|(version, _)| *version == layout.version) {
            Some((_, directory)) => {
                let site = self.site(layout.version)?;
                Map::new(layout, directory, site)?
            }
            None => Map::of_unknown_protocol(layout)?,
        };
        Ok(Some(self.remember(map)))
    }

    /// Takes the platform's reply, and drops the stock of every other version.
    pub fn replace_map(&self, reply: &[u8]) -> Result<Arc<Map>> {
        let (layout, rest) = wire::decode_first::<Layout>(reply)?;
        // A gateway of release 1 does not say whether there are tiles, so the next run asks again.
        let said = (!rest.is_empty()).then(|| wire::decode_first::<Option<Directory>>(rest));
        let (said, json) = said.transpose()?.unzip();
        // One that knows no sites may answer during an upgrade, which takes no zones away.
        let json = json.filter(|json| !json.is_empty());
        let site = json.map_or_else(|| self.site(layout.version), Description::parse)?;
        let map = self.remember(Map::new(layout, said.clone().flatten(), site)?);
        let (store, layout) = (&self.client.shared.store, map.venue.layout());
        if let Some(directory) = said {
            store.write(&self.path(DIRECTORY), &(layout.version, directory))?;
        }
        if let Some(json) = json {
            store.write(&self.path(SITE), &(layout.version, Bytes::new(json)))?;
        }
        store.write(&self.path(LAYOUT), layout)?;
        self.discard(|version, _| version != self::version(&map.venue))?;
        Ok(map)
    }

    fn site(&self, wanted: MapVersion) -> Result<Description> {
        let store = &self.client.shared.store;
        match store.read::<(MapVersion, ByteBuf)>(&self.path(SITE))? {
            Some((version, json)) if version == wanted => Description::parse(&json),
            _ => Ok(Description::default()),
        }
    }

    /// The plans' JSON, if that with this digest is stored.
    pub fn plans(&self, digest: &str) -> Result<Option<ByteBuf>> {
        let stored: Option<(String, _)> = self.client.shared.store.read(&self.path(PLANS))?;
        Ok(stored.and_then(|(known, json)| (known == digest).then_some(json)))
    }

    pub fn put_plans(&self, digest: &str, json: &[u8]) -> Result<()> {
        (self.client.shared.store).write(&self.path(PLANS), &(digest, Bytes::new(json)))
    }

    pub fn put(
        &self,
        item: Item,
        venue: &Venue,
        expires: u64,
        value: &impl Serialize,
    ) -> Result<()> {
        let file = format!("{}{expires:020}-{}", prefix(item, venue), random_name());
        self.client.shared.store.write(&self.path(&file), value)
    }

    /// Deletes the item that expires first, and returns it. What is made from it may be sent only
    /// through `platform`, and while the loan lasts.
    pub fn take<'a, T: DeserializeOwned>(
        &self,
        item: Item,
        venue: &Venue,
        platform: &'a Platform,
    ) -> Result<Option<(T, Loan<'a>)>> {
        for file in self.files(item, venue)? {
            if let Some((value, file)) = self.client.shared.store.take(&self.directory, &file)? {
                return Ok(Some((value, Loan::new(platform, file))));
            }
        }
        Ok(None)
    }

    /// Keeps the venue's one ticket, under the link's turn. It holds no secret of the device's, and
    /// the platform refuses a spent one, so a crash may lose it or bring it back.
    pub fn put_ticket(&self, venue: &Venue, ticket: Ticket) -> Result<()> {
        let stored = (venue.layout().version, ticket);
        self.client
            .shared
            .store
            .write_unsynced(&self.path(TICKET), &stored)
    }

    /// As `take`, for the ticket, unless that is for another map or has expired.
    pub fn take_ticket<'a>(
        &self,
        venue: &Venue,
        platform: &'a Platform,
    ) -> Result<Option<(Ticket, Loan<'a>)>> {
        // A wrong clock costs only a ticket, which is less than a query on an expired one does.
        let date = platform.connection().date(self.client.now());
        let date = date.unwrap_or_else(unix_time);
        let (store, path) = (&self.client.shared.store, self.path(TICKET));
        let taken = store.peek(&path)?;
        store.remove(&path)?;
        Ok(
            taken.and_then(|((version, ticket), file): ((MapVersion, Ticket), _)| {
                let is_good = version == venue.layout().version && ticket.expires > date;
                is_good.then(|| (ticket, Loan::new(platform, file)))
            }),
        )
    }

    /// The turn to add to the stock, unless another call has it, in any process.
    pub fn try_turn(&self) -> Result<Option<Turn>> {
        self.client.shared.store.try_lock(&self.path("lock"))
    }

    pub fn count(&self, item: Item, venue: &Venue) -> Result<usize> {
        Ok(self.files(item, venue)?.len())
    }

    /// The fixes for the map that the device has.
    pub fn size(&self) -> Result<usize> {
        self.map()?
            .map_or(Ok(0), |map| self.count(Item::Fix, &map.venue))
    }

    /// Drops every item that expires by `time`.
    pub fn discard_until(&self, time: u64) -> Result<()> {
        self.discard(|_, expires| expires <= time).map(drop)
    }

    fn files(&self, item: Item, venue: &Venue) -> Result<Vec<String>> {
        // Until the platform has told the date, it is left to refuse what has expired.
        let date = self.client.shared.connection.date(self.client.now());
        let mut files = self.discard(|_, expires| date.is_some_and(|date| expires <= date))?;
        let prefix = prefix(item, venue);
        files.retain(|file| file.starts_with(&prefix));
        files.sort_unstable();
        Ok(files)
    }

    /// Removes the items whose map version and expiry are `unwanted`, and lists the others.
    fn discard(&self, unwanted: impl Fn(&str, u64) -> bool) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        for file in self.client.shared.store.list(&self.directory)? {
            let [_, version, expires, _] = Vec::from_iter(file.split('-'))[..] else {
                continue;
            };
            if unwanted(version, expires.parse().unwrap_or(0)) {
                self.client.shared.store.remove(&self.path(&file))?;
            } else {
                kept.push(file);
            }
        }
        Ok(kept)
    }

    fn remember(&self, map: Map) -> Arc<Map> {
        let map = Arc::new(map);
        lock(&self.client.shared.layouts).insert(self.directory.clone(), map.clone());
        map
    }

    fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.directory)
    }
}

pub(super) fn version(venue: &Venue) -> String {
    hex::encode(venue.layout().version)
}

fn prefix(item: Item, venue: &Venue) -> String {
    let kind = match item {
        Item::Slot => "slot",
        Item::Fix => "fix",
    };
    format!("{kind}-{}-", version(venue))
}
