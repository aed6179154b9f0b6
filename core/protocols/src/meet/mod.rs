//! When two people can meet: every slot that both have free, or the one with the least travel.
//!
//! # What leaks
//!
//! Whoever says that they are always free reads the other's free slots. With an area, one who gives
//! each slot another place learns roughly where the other is, home included. So places are first
//! moved to a fixed grid, which no number of runs can see through.

mod circuit;
mod diary;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;
pub use circuit::{availability, nearest};
pub use diary::{Diary, Event, Place};

const MAX_DAYS: usize = 92;
const MAX_SLOTS: usize = 20_000;
const MAX_SLOTS_WITH_AREA: usize = 2_976;

/// The slots that are compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeetingTerms {
    /// The time zone that the host chose them in. Only people and calendar readers need it.
    pub zone: String,
    /// The length of a slot, and of the meeting.
    pub minutes: u16,
    /// Each day's first slot, in minutes after the day before's or after 1970, and its slots.
    pub days: Vec<(u32, u16)>,
    /// If set, the result is the one slot with the least travel.
    pub area: Option<Area>,
}

/// Where a meeting may be, and how fast people move there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    /// Its south-west corner.
    pub south_west: Place,
    /// Its north-east corner.
    pub north_east: Place,
    /// Along a grid of streets.
    pub km_per_hour: u8,
}

/// The slot with the least travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Meeting {
    /// In Unix seconds.
    pub start: i64,
    /// For the host and the guest, whether it is near their next place, or else their last.
    pub near_next: [bool; 2],
}

impl MeetingTerms {
    /// The start of each slot, in Unix seconds.
    pub fn starts(&self) -> Vec<i64> {
        self.slots().map(|slot| slot.start).collect()
    }

    /// Reads the outputs of [`nearest`].
    pub fn meeting(&self, outputs: &[bool]) -> Option<Meeting> {
        let (&[found, guest, host], index) = outputs.split_first_chunk()?;
        let index = index
            .iter()
            .rfold(0, |high, &bit| high << 1 | usize::from(bit));
        let slot = self.slots().nth(index).filter(|_| found)?;
        Some(Meeting {
            start: slot.start,
            near_next: [host, guest],
        })
    }

    pub(crate) fn check(&self) -> Result<()> {
        let most = self.area.map_or(MAX_SLOTS, |_| MAX_SLOTS_WITH_AREA);
        let count = self.days.iter().map(|day| usize::from(day.1)).sum();
        let is_sized = (1..=1440).contains(&self.minutes)
            && self.days.len() <= MAX_DAYS
            && self.zone.len() <= 64;
        require(is_sized && (1..=most).contains(&count), || {
            format!(
                "these terms may have {MAX_DAYS} days, and 1 to {most} slots of up to a day each"
            )
        })?;
        require(
            self.starts().is_sorted_by(|a, b| a < b) && self.starts().last() < Some(&(1 << 35)),
            || "the slots must be in order".into(),
        )?;
        require(self.area.is_none_or(|area| area.is_sound()), || {
            "an area's south and west must be under its north and east, and its speed above 0"
                .into()
        })
    }

    fn slots(&self) -> impl Iterator<Item = diary::Slot> {
        let length = 60 * i64::from(self.minutes);
        let days = self.days.iter().scan(0, move |start, &(later, count)| {
            *start += 60 * i64::from(later);
            Some(*start..*start + length * i64::from(count))
        });
        days.flat_map(move |day| {
            let starts = day.clone().step_by(length as usize);
            starts.map(move |start| diary::Slot {
                start,
                end: start + length,
                day: day.clone(),
            })
        })
    }
}

impl Area {
    fn is_sound(&self) -> bool {
        let (low, high) = (self.south_west, self.north_east);
        low.is_sound()
            && high.is_sound()
            && low.0 < high.0
            && low.1 < high.1
            && self.km_per_hour > 0
    }
}
