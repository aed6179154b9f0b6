//! A venue's files: its layout, and the stock for that version of its map.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde::de::DeserializeOwned;
use veilway_protocols::locate::{Layout, Venue};

use crate::{Client, Result, file_name, lock, random_name};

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

    pub fn layout(&self) -> Result<Option<Arc<Venue>>> {
        if let Some(venue) = lock(&self.client.0.layouts).get(&self.directory) {
            return Ok(Some(venue.clone()));
        }
        let stored = self.client.0.store.read(&self.path("layout"))?;
        stored.map(|layout| self.remember(layout)).transpose()
    }

    /// Also drops the stock of every other version.
    pub fn replace_layout(&self, layout: Layout) -> Result<Arc<Venue>> {
        let venue = self.remember(layout)?;
        self.client
            .0
            .store
            .write(&self.path("layout"), venue.layout())?;
        self.discard(|version, _| version != self::version(&venue))?;
        Ok(venue)
    }

    pub fn put(
        &self,
        item: Item,
        venue: &Venue,
        expires: u64,
        value: &impl Serialize,
    ) -> Result<()> {
        let file = format!("{}{expires:020}-{}", prefix(item, venue), random_name());
        self.client.0.store.write(&self.path(&file), value)
    }

    /// Deletes the item that expires first, and returns it.
    pub fn take<T: DeserializeOwned>(&self, item: Item, venue: &Venue) -> Result<Option<T>> {
        for file in self.files(item, venue)? {
            if let Some(value) = self.client.0.store.take(&self.directory, &file)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    pub fn count(&self, item: Item, venue: &Venue) -> Result<usize> {
        Ok(self.files(item, venue)?.len())
    }

    /// Drops every item that expires by `time`.
    pub fn discard_until(&self, time: u64) -> Result<()> {
        self.discard(|_, expires| expires <= time).map(drop)
    }

    fn files(&self, item: Item, venue: &Venue) -> Result<Vec<String>> {
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        let (mut files, prefix) = (
            self.discard(|_, expires| expires <= now)?,
            prefix(item, venue),
        );
        files.retain(|file| file.starts_with(&prefix));
        files.sort_unstable();
        Ok(files)
    }

    /// Removes the items whose map version and expiry are `unwanted`, and lists the others.
    fn discard(&self, unwanted: impl Fn(&str, u64) -> bool) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        for file in self.client.0.store.list(&self.directory)? {
            let [_, version, expires, _] = Vec::from_iter(file.split('-'))[..] else {
                continue;
            };
            if unwanted(version, expires.parse().unwrap_or(0)) {
                self.client.0.store.remove(&self.path(&file))?;
            } else {
                kept.push(file);
            }
        }
        Ok(kept)
    }

    fn remember(&self, layout: Layout) -> Result<Arc<Venue>> {
        let venue = Arc::new(Venue::new(layout)?);
        lock(&self.client.0.layouts).insert(self.directory.clone(), venue.clone());
        Ok(venue)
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
