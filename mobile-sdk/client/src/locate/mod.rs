//! Positioning in one venue.

mod session;
mod stock;

use veilway_protocols::locate::Fix;

use crate::http::Platform;
use crate::{Client, Error, FULL_BATCH, Operation, Result, check_name};
use session::Session;
use stock::{Item, Stock};

/// The most fixes that a venue's stock holds. Each takes about 2 KB per reference point.
pub const MAX_STOCK: usize = 1000;

/// A fix, and how it was made.
pub struct Located {
    /// The position.
    pub fix: Fix,
    /// Whether it came from stock.
    pub stocked: bool,
}

/// One of the operator's venues.
#[derive(Clone)]
pub struct Venue {
    client: Client,
    name: String,
}

impl Client {
    /// The venue called `name`. Nothing is sent until it is used.
    pub fn venue(&self, name: &str) -> Result<Venue> {
        check_name("venue", name)?;
        Ok(Venue {
            client: self.clone(),
            name: name.into(),
        })
    }
}

impl Venue {
    /// Finds where a scan of (identifier, dBm) was taken, from stock if there is any.
    pub fn locate(&self, scan: Vec<(String, f64)>) -> Operation<Located> {
        Operation::new(|host| {
            let session = self.session(host);
            async move { session.locate(&scan).await }
        })
    }

    /// Tops the stock up to `fixes`, and returns its size.
    ///
    /// Shares are made `batch` at a time. Spare ones are small, and are kept for the next call.
    pub fn prepare(&self, fixes: usize, batch: usize) -> Result<Operation<usize>> {
        if fixes > MAX_STOCK || !(1..=FULL_BATCH.into()).contains(&batch) {
            return Err(Error::InvalidInput(format!(
                "a stock holds 0 to {MAX_STOCK} fixes, and a batch 1 to {FULL_BATCH}"
            )));
        }
        Ok(Operation::new(|host| {
            let session = self.session(host);
            async move { session.prepare(fixes, batch as u8).await }
        }))
    }

    /// The fixes in stock, as far as the device knows.
    pub fn stock(&self) -> Result<usize> {
        let stock = self.open_stock();
        stock
            .layout()?
            .map_or(Ok(0), |layout| stock.count(Item::Fix, &layout))
    }

    fn open_stock(&self) -> Stock {
        Stock::new(&self.client, &self.name)
    }

    fn session<T>(&self, host: crate::machine::Host<T>) -> Session<T> {
        Session {
            platform: Platform {
                client: self.client.clone(),
                host,
            },
            stock: self.open_stock(),
            path: format!("/v1/venues/{}", self.name),
        }
    }
}
