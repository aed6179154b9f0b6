//! Invitations, their terms, and a side's input.

use std::sync::Arc;

use veilway_client::{self as client, Error, Source};
use veilway_protocols::{contacts, meet, scalar_product};

use crate::failure::{Failure, guard};
use crate::narrow;

#[derive(Clone, Copy, uniffi::Record)]
pub struct Place {
    latitude: f64,
    longitude: f64,
}

#[derive(uniffi::Record)]
pub struct Area {
    south_west: Place,
    north_east: Place,
    km_per_hour: i64,
}

/// In Unix seconds. It is an event, or with no place, also a day's hours.
#[derive(uniffi::Record)]
pub struct Span {
    start: i64,
    end: i64,
    place: Option<Place>,
}

#[derive(uniffi::Enum)]
pub enum Ask {
    Meet {
        zone: String,
        minutes: i64,
        days: Vec<Span>,
        area: Option<Area>,
    },
    Contacts {
        by_circuit: bool,
        limit: Option<i64>,
    },
    Match {
        length: i64,
        largest: i64,
    },
}

#[derive(uniffi::Enum)]
pub enum Input {
    Meet {
        events: Vec<Span>,
        home: Option<Place>,
    },
    Contacts {
        numbers: Vec<String>,
    },
    Match {
        vector: Vec<u8>,
    },
}

/// Only the fields of its own kind are set.
#[derive(Default, uniffi::Record)]
pub struct Terms {
    link: String,
    kind: String,
    triples: Option<Source>,
    zone: Option<String>,
    slots: Vec<i64>,
    minutes: Option<i32>,
    area: Option<Area>,
    limit: Option<i32>,
    by_circuit: bool,
    largest: Option<i32>,
}

#[derive(uniffi::Object)]
pub struct Invitation(pub client::Session);

impl Invitation {
    pub fn new(session: client::Session) -> Arc<Self> {
        Arc::new(Self(session))
    }
}

#[uniffi::export]
impl Invitation {
    fn terms(&self) -> Result<Terms, Failure> {
        guard(|| Ok(describe(&self.0)))
    }
}

fn describe(session: &client::Session) -> Terms {
    let (terms, place) = (session.terms(), |meet::Place(latitude, longitude)| Place {
        latitude,
        longitude,
    });
    let common = Terms {
        link: session.link(),
        kind: terms.kind().into(),
        triples: Some(terms.triples),
        ..Terms::default()
    };
    match &terms.ask {
        client::Ask::Meet(ask) => Terms {
            zone: Some(ask.zone.clone()),
            slots: ask.starts(),
            minutes: Some(ask.minutes.into()),
            area: ask.area.map(|area| Area {
                south_west: place(area.south_west),
                north_east: place(area.north_east),
                km_per_hour: area.km_per_hour.into(),
            }),
            ..common
        },
        client::Ask::Contacts(ask) => Terms {
            triples: ask.by_circuit.then_some(terms.triples),
            limit: Some(ask.limit as i32),
            by_circuit: ask.by_circuit,
            ..common
        },
        client::Ask::Match(ask) => Terms {
            triples: None,
            limit: Some(ask.length as i32),
            largest: Some(if ask.bytes { 255 } else { 1 }),
            ..common
        },
        client::Ask::Circuit(_) => common,
    }
}

pub fn is_bytes(largest: i64) -> Result<bool, Error> {
    match largest {
        1 | 255 => Ok(largest == 255),
        _ => Err(Error::InvalidInput("largest must be 1 or 255".into())),
    }
}

impl From<Place> for meet::Place {
    fn from(place: Place) -> Self {
        Self(place.latitude, place.longitude)
    }
}

impl TryFrom<Ask> for client::Ask {
    type Error = Error;

    fn try_from(ask: Ask) -> Result<Self, Error> {
        Ok(match ask {
            Ask::Meet {
                zone,
                minutes,
                days,
                area,
            } => {
                let mut before = 0;
                let day = |day: Span| {
                    let (start, end) = (day.start / 60, day.end / 60);
                    let later = start - std::mem::replace(&mut before, start);
                    Ok((
                        narrow("a day", later)?,
                        narrow("a day's length", (end - start).max(0) / minutes.max(1))?,
                    ))
                };
                let area = area.map(|area| {
                    let (south_west, north_east) = (area.south_west.into(), area.north_east.into());
                    narrow("the speed", area.km_per_hour).map(|km_per_hour| meet::Area {
                        south_west,
                        north_east,
                        km_per_hour,
                    })
                });
                Self::Meet(meet::MeetingTerms {
                    zone,
                    minutes: narrow("a slot", minutes)?,
                    days: days.into_iter().map(day).collect::<Result<_, Error>>()?,
                    area: area.transpose()?,
                })
            }
            Ask::Contacts { by_circuit, limit } => {
                let limit = narrow(
                    "the limit",
                    limit.unwrap_or(if by_circuit { 1_024 } else { 4_096 }),
                )?;
                Self::Contacts(contacts::ContactsTerms { by_circuit, limit })
            }
            Ask::Match { length, largest } => Self::Match(scalar_product::ProductTerms {
                length: narrow("the length", length)?,
                bytes: is_bytes(largest)?,
            }),
        })
    }
}

impl From<Input> for client::Input {
    fn from(input: Input) -> Self {
        let event = |span: Span| meet::Event {
            start: span.start,
            end: span.end,
            place: span.place.map(Into::into),
        };
        match input {
            Input::Meet { events, home } => Self::Meet(meet::Diary {
                events: events.into_iter().map(event).collect(),
                home: home.map(Into::into),
            }),
            Input::Contacts { numbers } => Self::Contacts(numbers),
            Input::Match { vector } => Self::Match(vector),
        }
    }
}
