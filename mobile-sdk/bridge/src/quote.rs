//! The calls that ask providers.

use std::collections::HashMap;

use veilway_client::{Bill, Leg, Mode, ProviderTable, Quote, QuoteOptions, Receipt, Scheme};

use crate::failure::{Cause, Result, cause, guard};
use crate::operation::{Operation, PendingNothing, PendingProduct, pending};

pending!(PendingQuotes, Vec<Quote>);
pending!(PendingReceipt, Receipt);
pending!(
    PendingCompared,
    Vec<veilway_client::Result<Quote>> => Vec<Compared>,
    |outcomes| outcomes.into_iter().map(Compared::from).collect()
);

/// One itinerary's outcome.
#[derive(uniffi::Enum)]
pub enum Compared {
    Priced { quote: Quote },
    Failed { reason: Cause, detail: String },
}

impl From<veilway_client::Result<Quote>> for Compared {
    fn from(outcome: veilway_client::Result<Quote>) -> Self {
        match outcome {
            Ok(quote) => Self::Priced { quote },
            Err(error) => Self::Failed {
                detail: error.to_string(),
                reason: cause(error),
            },
        }
    }
}

#[uniffi::export]
fn read_otp_response(json: &str, table: ProviderTable) -> Result<Vec<Vec<Leg>>> {
    guard(|| veilway_client::read_otp(json, &table))
}

#[uniffi::export]
impl Operation {
    fn pin_provider(&self, provider: String, signing_key: String) -> Result<PendingNothing> {
        self.start(|client| Ok(client.pin_provider(provider, signing_key)))
            .map(PendingNothing)
    }

    fn compare(&self, itineraries: Vec<Vec<Leg>>, options: QuoteOptions) -> Result<PendingQuotes> {
        self.start(|client| Ok(client.quote(itineraries, options)))
            .map(PendingQuotes)
    }

    fn compare_each(
        &self,
        itineraries: Vec<Vec<Leg>>,
        options: QuoteOptions,
    ) -> Result<PendingCompared> {
        self.start(|client| Ok(client.compare_each(itineraries, options)))
            .map(PendingCompared)
    }

    fn invoice(&self, legs: Vec<Leg>, bill: Bill, scheme: Scheme) -> Result<PendingReceipt> {
        self.start(|client| Ok(client.invoice(legs, bill, scheme)))
            .map(PendingReceipt)
    }

    fn report(
        &self,
        measure: String,
        usage: HashMap<String, i64>,
        scheme: Scheme,
    ) -> Result<PendingNothing> {
        self.start(|client| Ok(client.report(measure, usage.into_iter().collect(), scheme)))
            .map(PendingNothing)
    }

    fn match_provider(
        &self,
        provider: String,
        name: String,
        vector: Vec<u8>,
        largest: i64,
    ) -> Result<PendingProduct> {
        self.start(|client| Ok(client.match_provider(provider, name, vector, largest)))
            .map(PendingProduct)
    }
}

#[uniffi::remote(Enum)]
pub enum Scheme {
    Ckks,
    Bfv,
    Bgv,
}

#[uniffi::remote(Record)]
pub struct QuoteOptions {
    scheme: Scheme,
    chained: bool,
    bundle: Option<String>,
}

#[uniffi::remote(Record)]
pub struct Bill {
    provider: String,
    account: String,
    reference: String,
}

#[uniffi::remote(Record)]
pub struct Leg {
    provider: String,
    plan: Option<String>,
    from: Option<String>,
    to: Option<String>,
    minutes: Option<f64>,
    km: Option<f64>,
    depart: Option<String>,
    route: Option<String>,
    rider_category: Option<String>,
    fare_media: Option<String>,
    code: Option<String>,
    passengers: Option<i32>,
    vehicle_type: Option<String>,
    mode: Option<Mode>,
}

#[uniffi::remote(Enum)]
pub enum Mode {
    Walk,
    Bicycle,
    Car,
}

#[uniffi::remote(Record)]
pub struct ProviderTable {
    feeds: HashMap<String, String>,
    agencies: HashMap<String, String>,
    networks: HashMap<String, String>,
}

#[uniffi::remote(Record)]
pub struct Quote {
    amount: u64,
    currency: String,
    digits: u8,
    tax_to_add: bool,
    seconds: Option<u64>,
    metres: Option<u64>,
    co2_grams: Option<u64>,
    bundle_applied: Option<bool>,
}

#[uniffi::remote(Record)]
pub struct Receipt {
    amount: u64,
    currency: String,
    digits: u8,
    tax_to_add: bool,
}
