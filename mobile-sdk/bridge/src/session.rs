//! Sessions between two devices, and what makes their inputs.

use std::ops::Range;
use std::sync::Arc;

use veilway_client::{self as client, Area, Event, Numbers, Place, RunOptions, Source, Terms};

use crate::failure::{Result, guard};
use crate::operation::{Operation, PendingProduct, PendingTexts, pending};
use crate::{Device, milliseconds};

#[derive(uniffi::Object)]
pub struct Invitation(client::Session);

#[uniffi::export]
impl Invitation {
    fn link(&self) -> String {
        self.0.link()
    }

    fn terms(&self) -> Terms {
        self.0.terms()
    }
}

#[uniffi::export]
impl Device {
    fn invitation(&self, link: &str) -> Result<Invitation> {
        guard(|| self.0.invitation(link).map(Invitation))
    }
}

pending!(PendingInvitation, client::Session => Invitation, Invitation);
pending!(PendingSlots, Vec<i64>);
pending!(PendingMeeting, Option<client::Meeting> => Option<Meeting>, |found| found.map(Into::into));
pending!(PendingOutputs, Vec<Vec<u8>>);

#[uniffi::export]
impl Operation {
    fn invite_meet(
        &self,
        zone: String,
        days: Vec<Period>,
        minutes: i64,
        area: Option<Area>,
        triples: Source,
    ) -> Result<PendingInvitation> {
        let days = Vec::from_iter(days.into_iter().map(|day| day.start..day.end));
        self.start(|client| Ok(client.invite_meet(zone, &days, minutes, area, triples)))
            .map(PendingInvitation)
    }

    fn invite_contacts(
        &self,
        by_circuit: bool,
        limit: Option<i64>,
        triples: Source,
    ) -> Result<PendingInvitation> {
        self.start(|client| Ok(client.invite_contacts(by_circuit, limit, triples)))
            .map(PendingInvitation)
    }

    fn invite_match(&self, length: i64, largest: i64) -> Result<PendingInvitation> {
        self.start(|client| Ok(client.invite_match(length, largest)))
            .map(PendingInvitation)
    }

    fn invite_circuit(&self, circuit: &str, triples: Source) -> Result<PendingInvitation> {
        self.start(|client| Ok(client.invite_circuit(circuit, triples)))
            .map(PendingInvitation)
    }

    fn free_slots(&self, side: Side, events: Vec<Event>) -> Result<PendingSlots> {
        self.start(|_| Ok(side.invitation.0.free_slots(events, side.options())))
            .map(PendingSlots)
    }

    fn nearest_meeting(
        &self,
        side: Side,
        events: Vec<Event>,
        home: Place,
    ) -> Result<PendingMeeting> {
        self.start(|_| {
            Ok(side
                .invitation
                .0
                .nearest_meeting(events, home, side.options()))
        })
        .map(PendingMeeting)
    }

    fn common_numbers(&self, side: Side, numbers: Vec<String>) -> Result<PendingTexts> {
        self.start(|_| Ok(side.invitation.0.common_numbers(numbers, side.options())))
            .map(PendingTexts)
    }

    fn product(&self, side: Side, vector: Vec<u8>) -> Result<PendingProduct> {
        self.start(|_| Ok(side.invitation.0.product(vector, side.options())))
            .map(PendingProduct)
    }

    fn outputs(&self, side: Side, circuit: String, values: Vec<Vec<u8>>) -> Result<PendingOutputs> {
        self.start(|_| Ok(side.invitation.0.outputs(circuit, values, side.options())))
            .map(PendingOutputs)
    }
}

/// One device's part in a session.
#[derive(uniffi::Record)]
pub struct Side {
    invitation: Arc<Invitation>,
    wait_ms: i64,
    allow_semi_honest: bool,
    trusted_cards: Vec<Vec<u8>>,
}

impl Side {
    fn options(&self) -> RunOptions {
        RunOptions {
            wait: milliseconds(self.wait_ms),
            allow_semi_honest: self.allow_semi_honest,
            trusted_cards: self.trusted_cards.clone(),
        }
    }
}

#[uniffi::export(callback_interface)]
pub trait ZoneOffsets: Send + Sync {
    /// Its seconds ahead of UTC at a Unix time.
    fn offset_at(&self, time: i64) -> i64;
}

#[uniffi::export]
fn meeting_days(
    first_day: i64,
    last_day: i64,
    from_second: u32,
    until_second: u32,
    zone: Box<dyn ZoneOffsets>,
) -> Result<Vec<Period>> {
    let (dates, hours) = ([first_day, last_day], [from_second, until_second]);
    let days = guard(|| client::meeting_days(dates, hours, |time| zone.offset_at(time)))?;
    Ok(days.into_iter().map(Period::from).collect())
}

#[uniffi::export]
fn calendar_period(kind: &str, slots: Vec<i64>) -> Result<Period> {
    guard(|| client::calendar_period(kind, &slots).map(Period::from))
}

#[uniffi::export]
fn normalise_numbers(entries: Vec<String>, region: &str) -> Result<Numbers> {
    guard(|| client::normalise(entries, region))
}

/// In Unix seconds.
#[derive(uniffi::Record)]
pub struct Period {
    start: i64,
    end: i64,
}

impl From<Range<i64>> for Period {
    fn from(Range { start, end }: Range<i64>) -> Self {
        Self { start, end }
    }
}

#[derive(uniffi::Record)]
pub struct Meeting {
    start: i64,
    host_near_next: bool,
    guest_near_next: bool,
}

impl From<client::Meeting> for Meeting {
    fn from(meeting: client::Meeting) -> Self {
        let [host_near_next, guest_near_next] = meeting.near_next;
        Self {
            start: meeting.start,
            host_near_next,
            guest_near_next,
        }
    }
}

#[derive(uniffi::Record)]
pub struct Coordinates {
    latitude: f64,
    longitude: f64,
}

uniffi::custom_type!(Place, Coordinates, {
    remote,
    lower: |place| Coordinates { latitude: place.0, longitude: place.1 },
    try_lift: |given| Ok(Place(given.latitude, given.longitude)),
});

#[uniffi::remote(Record)]
pub struct Event {
    start: i64,
    end: i64,
    place: Option<Place>,
}

#[uniffi::remote(Record)]
pub struct Area {
    south_west: Place,
    north_east: Place,
    km_per_hour: i64,
}

#[uniffi::remote(Record)]
pub struct Terms {
    kind: String,
    triples: Option<Source>,
    zone: Option<String>,
    slots: Vec<i64>,
    minutes: Option<i32>,
    area: Option<Area>,
    limit: Option<i32>,
    by_circuit: bool,
    largest: Option<i32>,
    sha256: Option<String>,
}

#[uniffi::remote(Record)]
pub struct Numbers {
    numbers: Vec<String>,
    skipped: Vec<String>,
}

#[uniffi::remote(Enum)]
pub enum Source {
    Authenticated,
    Dealer,
    Ot,
    Card,
}
