//! Following one walk. All of it is worked out on the device.
//!
//! # What leaks
//!
//! A scan that equals the last sends nothing, so the platform can tell that it did. That must not
//! depend on the layout or the answer, which the platform chooses. So whole scans are compared,
//! and a scan counts as spent whether or not its answer gave a fix. For the same reason a
//! stream goes on after an unusable answer: the platform can spoil the answers to chosen scans.

mod dot;
mod filter;
#[cfg(test)]
mod tests;
mod visits;

use std::sync::{Arc, Mutex};

use veilway_protocols::locate::Fix;

use super::session::Session;
use super::site::Site;
use super::{Located, Map, Venue, scan};
use crate::{Error, Operation, Result, lock};
use dot::Dot;
use visits::Visits;

/// Steadies the fixes of one walk. Clones share their state.
#[derive(Clone)]
pub struct Tracker {
    venue: Venue,
    walk: Arc<Mutex<Walk>>,
}

#[derive(Default)]
struct Walk {
    latest: Option<f64>,
    /// The last scan that was answered, and what came of it.
    last: Option<(Vec<(String, f64)>, Answer)>,
    dot: Option<Dot>,
    visits: Visits,
}

#[derive(Clone)]
enum Answer {
    Fix(Box<Located>, Arc<Map>),
    NothingHeard,
    Unusable(veilway_protocols::Error),
}

impl Venue {
    /// A tracker for a new walk. Nothing is sent until it is updated.
    pub fn track(&self) -> Tracker {
        Tracker {
            venue: self.clone(),
            walk: Arc::default(),
        }
    }
}

impl Tracker {
    /// Takes the next scan, and its time in seconds on any one clock. With none, it is now.
    pub fn update(&self, scan: Vec<(String, f64)>, at: Option<f64>) -> Operation<Located> {
        let tracker = self.clone();
        (self.venue).start(|session| async move { tracker.advance(&session, &scan, at).await })
    }

    /// As `update`, for a stream of scans. It gives no fix where the stream should go on without.
    pub fn update_or_skip(&self, scan: Vec<(String, f64)>) -> Operation<Option<Located>> {
        let tracker = self.clone();
        self.venue.start(|session| async move {
            match tracker.advance(&session, &scan, None).await {
                Err(Error::NothingHeard | Error::Unavailable(_) | Error::Protocol(_)) => Ok(None),
                result => result.map(Some),
            }
        })
    }

    async fn advance(
        &self,
        session: &Session,
        scan: &[(String, f64)],
        at: Option<f64>,
    ) -> Result<Located> {
        let (scan, cover_traffic) = (scan::canonical(scan)?, self.venue.cover_traffic);
        let (at, known) = lock(&self.walk).begin(&scan, at)?;
        if let Some(answer) = known {
            // An empty scan is the same each time, and silence would show the user to be away.
            if cover_traffic == Some(true) || scan.is_empty() {
                Answer::of(session.locate(&scan, cover_traffic).await)?;
            }
            return lock(&self.walk).report(answer, at);
        }
        let answer = Answer::of(session.locate(&scan, cover_traffic).await)?;
        let mut walk = lock(&self.walk);
        walk.take(&answer, at);
        walk.last = Some((scan, answer.clone()));
        walk.report(answer, at)
    }
}

impl Answer {
    /// Any other error says nothing about the scan, which may be tried again.
    fn of(result: Result<(Located, Arc<Map>)>) -> Result<Self> {
        match result {
            Ok((located, map)) => Ok(Self::Fix(Box::new(located), map)),
            Err(Error::NothingHeard) => Ok(Self::NothingHeard),
            Err(Error::Protocol(error)) => Ok(Self::Unusable(error)),
            Err(error) => Err(error),
        }
    }
}

impl Walk {
    /// Gives the scan's time, and the last answer if the scan has not changed.
    fn begin(&mut self, scan: &[(String, f64)], at: Option<f64>) -> Result<(f64, Option<Answer>)> {
        // The clock is read under the lock, so that two threads' times are in order.
        let at = scan::seconds(at)?;
        if self.latest.is_some_and(|latest| at < latest) {
            return Err(Error::InvalidInput(
                "a scan's time is before the last one's: keep to one clock".into(),
            ));
        }
        self.latest = Some(at);
        let unchanged = self.last.as_ref().filter(|(last, _)| last == scan);
        Ok((at, unchanged.map(|(_, answer)| answer.clone())))
    }

    fn take(&mut self, answer: &Answer, at: f64) {
        let Answer::Fix(located, map) = answer else {
            return;
        };
        let (place, accuracy) = (located.fix.place.clone(), located.accuracy);
        match &mut self.dot {
            Some(dot) => {
                dot.follow(place, accuracy, at, &map.site);
                dot.keep_within(Site::bounds_of(&map.venue.layout().places));
            }
            None => self.dot = Some(Dot::new(place, accuracy, at)),
        }
    }

    /// `answer` must have been taken, so that a fix has left a dot.
    fn report(&mut self, answer: Answer, at: f64) -> Result<Located> {
        let (located, map) = match answer {
            Answer::Fix(located, map) => (located, map),
            Answer::NothingHeard => return Err(Error::NothingHeard),
            Answer::Unusable(error) => return Err(error.into()),
        };
        let dot = self.dot.as_ref().ok_or(Error::Bug)?;
        let changes = (self.visits).update(&map.site.depths(&dot.place), dot.radius(), at);
        let fix = Fix {
            place: dot.place.clone(),
            neighbours: located.fix.neighbours,
        };
        let accuracy = located.accuracy.map(|_| dot.radius());
        Ok(Located {
            entered: changes.entered,
            left: changes.left,
            ..map.site.describe(fix, located.stocked, accuracy)
        })
    }
}
