//! Results, and the client's own records as the bindings see them.

use std::sync::Arc;

use veilway_client::{
    Catalogue, Item, Leg, Listing, Located, Output, Quote, Receipt, Scheme, Source, Traffic,
};

use crate::session::Invitation;

#[derive(uniffi::Enum)]
pub enum Value {
    Empty,
    Number {
        number: i64,
    },
    Text {
        text: String,
    },
    Texts {
        texts: Vec<String>,
    },
    Bytes {
        bytes: Vec<u8>,
    },
    Times {
        seconds: Vec<i64>,
    },
    Fix {
        x: f64,
        y: f64,
        floor: Option<String>,
        building: Option<String>,
        neighbours: Vec<i32>,
        stocked: bool,
    },
    Offered {
        venues: Vec<String>,
        providers: Vec<Item>,
    },
    Described {
        catalogue: Catalogue,
    },
    Priced {
        quotes: Vec<Quote>,
    },
    Billed {
        receipt: Receipt,
    },
    Invited {
        invitation: Arc<Invitation>,
    },
    Meeting {
        start: i64,
        host_near_next: bool,
        guest_near_next: bool,
    },
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::Empty
    }
}

impl From<Located> for Value {
    fn from(Located { fix, stocked }: Located) -> Self {
        let (place, neighbours) = (
            fix.place,
            fix.neighbours.iter().map(|&row| row as i32).collect(),
        );
        Self::Fix {
            x: place.x,
            y: place.y,
            floor: place.floor,
            building: place.building,
            neighbours,
            stocked,
        }
    }
}

impl From<Listing> for Value {
    /// An item here is a provider's name and its currency.
    fn from(Listing { venues, providers }: Listing) -> Self {
        Self::Offered {
            venues,
            providers: providers
                .into_iter()
                .map(|one| Item {
                    id: one.name,
                    name: one.currency,
                })
                .collect(),
        }
    }
}

impl From<Output> for Value {
    fn from(output: Output) -> Self {
        match output {
            Output::Free(seconds) => Self::Times { seconds },
            Output::Meeting(Some(meeting)) => Self::Meeting {
                start: meeting.start,
                host_near_next: meeting.near_next[0],
                guest_near_next: meeting.near_next[1],
            },
            Output::Common(texts) => Self::Texts { texts },
            Output::Product(number) => Self::Number {
                number: number as i64,
            },
            Output::Meeting(None) | Output::Values(_) => Self::Empty,
        }
    }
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

#[uniffi::remote(Record)]
pub struct Catalogue {
    plans: Vec<Item>,
    stops: Vec<Item>,
    routes: Vec<Item>,
    rider_categories: Vec<Item>,
    fare_media: Vec<Item>,
    measures: Vec<String>,
}

#[uniffi::remote(Record)]
pub struct Item {
    id: String,
    name: String,
}

#[uniffi::remote(Record)]
pub struct Traffic {
    round_trips: u64,
    bytes_sent: u64,
    bytes_received: u64,
}

#[uniffi::remote(Enum)]
pub enum Scheme {
    Ckks,
    Bfv,
    Bgv,
}

#[uniffi::remote(Enum)]
pub enum Source {
    Authenticated,
    Dealer,
    Ot,
    Card,
}
