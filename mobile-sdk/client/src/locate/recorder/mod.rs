//! Collecting a survey: scans, and the places that the surveyor marks between them.

#[cfg(test)]
mod tests;

use std::sync::Mutex;

use veilway_protocols::locate::Place;

use super::scan;
use crate::{Error, Result, lock};

/// Hours of scans in the busiest venue. Import takes several files.
const MAX_READINGS: usize = 2_000_000;
const MAX_MARKS: usize = 100_000;

// As import has them.
const MAX_IDENTIFIER_LENGTH: usize = 128;
const MAX_LABEL_LENGTH: usize = 64;
const MAX_COORDINATE: f64 = 1e12;

const HEADER: [&str; 8] = [
    "walk", "scan", "bssid", "rssi", "x", "y", "floor", "building",
];

/// Records walks, and writes them as a survey. It sends nothing.
#[derive(Default)]
pub struct Recorder(Mutex<Recording>);

/// What has been recorded so far.
pub struct Survey {
    /// The long table that import reads, as CSV.
    pub table: String,
    /// The scans in it.
    pub scans: usize,
    /// Scans that are left out, as they are not between two marks of one walk and floor.
    pub unplaced: usize,
    /// Scans that are left out, as they are empty or equal the one before.
    pub repeated: usize,
}

#[derive(Default)]
struct Recording {
    ended: Vec<Walk>,
    current: Walk,
    last_scan: Vec<(String, f64)>,
    readings: usize,
    marks: usize,
    repeated: usize,
}

#[derive(Default)]
struct Walk {
    /// In order of time.
    marks: Vec<(f64, Place)>,
    scans: Vec<(f64, Vec<(String, f64)>)>,
}

impl Recorder {
    /// Takes a scan of (identifier, dBm), and its time in seconds. With none, it is now.
    pub fn add(&self, scan: Vec<(String, f64)>, at: Option<f64>) -> Result<()> {
        let (scan, at) = (scan::canonical(&scan)?, scan::seconds(at)?);
        for (name, _) in &scan {
            check_text("an identifier", name, MAX_IDENTIFIER_LENGTH)?;
        }
        let mut recording = lock(&self.0);
        if scan.is_empty() || scan == recording.last_scan {
            recording.repeated += 1;
            return Ok(());
        }
        check_room("readings", recording.readings + scan.len(), MAX_READINGS)?;
        recording.readings += scan.len();
        recording.last_scan = scan.clone();
        recording.current.scans.push((at, scan));
        Ok(())
    }

    /// Notes where the surveyor is, on the clock of the scans.
    pub fn mark(
        &self,
        x: f64,
        y: f64,
        floor: Option<String>,
        building: Option<String>,
        at: Option<f64>,
    ) -> Result<()> {
        if !(x.abs() <= MAX_COORDINATE && y.abs() <= MAX_COORDINATE) {
            let rule = format!("a mark's x and y must be within {MAX_COORDINATE:e} of 0");
            return Err(Error::InvalidInput(rule));
        }
        let place = Place {
            x,
            y,
            floor: label("a floor", floor)?,
            building: label("a building", building)?,
        };
        // The clock is read under the lock, so that two threads' marks are in order.
        let mut recording = lock(&self.0);
        let at = scan::seconds(at)?;
        if (recording.current.marks.last()).is_some_and(|last| at < last.0) {
            let rule = "a mark's time is before the last one's: keep to one clock";
            return Err(Error::InvalidInput(rule.into()));
        }
        check_room("marks", recording.marks + 1, MAX_MARKS)?;
        recording.marks += 1;
        recording.current.marks.push((at, place));
        Ok(())
    }

    /// Nothing is interpolated from the last mark to the next.
    pub fn end_walk(&self) {
        let mut recording = lock(&self.0);
        let walk = std::mem::take(&mut recording.current);
        if !walk.scans.is_empty() {
            recording.ended.push(walk);
        }
    }

    /// All walks so far. Recording may go on.
    pub fn survey(&self) -> Result<Survey> {
        let recording = lock(&self.0);
        let (mut table, mut scans, mut unplaced) = (csv::Writer::from_writer(Vec::new()), 0, 0);
        table.write_record(HEADER).map_err(|_| Error::Bug)?;
        for (number, walk) in (1..).zip(recording.ended.iter().chain([&recording.current])) {
            for (at, scan) in &walk.scans {
                let Some(place) = walk.place(*at) else {
                    unplaced += 1;
                    continue;
                };
                scans += 1;
                // Eight decimals are a millimetre, in degrees.
                let [x, y] = [place.x, place.y].map(|value| (value * 1e8).round() / 1e8);
                let [floor, building] =
                    [place.floor, place.building].map(Option::unwrap_or_default);
                for (name, dbm) in scan {
                    let numbers: [&dyn ToString; 6] = [&number, &scans, name, dbm, &x, &y];
                    let cells = numbers.map(ToString::to_string);
                    (table.write_record(cells.iter().chain([&floor, &building])))
                        .map_err(|_| Error::Bug)?;
                }
            }
        }
        let table = table.into_inner().map_err(|_| Error::Bug)?;
        Ok(Survey {
            table: String::from_utf8(table).map_err(|_| Error::Bug)?,
            repeated: recording.repeated,
            scans,
            unplaced,
        })
    }
}

impl Walk {
    /// The surveyor is taken to go straight, and at an even pace, from each mark to the next.
    fn place(&self, at: f64) -> Option<Place> {
        let next = self.marks.partition_point(|mark| mark.0 < at);
        let (end, to) = self.marks.get(next)?;
        if *end == at {
            return Some(to.clone());
        }
        let (start, from) = &self.marks[next.checked_sub(1)?];
        let share = (at - start) / (end - start);
        ((&from.floor, &from.building) == (&to.floor, &to.building)).then(|| Place {
            x: from.x + share * (to.x - from.x),
            y: from.y + share * (to.y - from.y),
            ..from.clone()
        })
    }
}

fn label(what: &str, text: Option<String>) -> Result<Option<String>> {
    match text.as_deref().map(str::trim) {
        None | Some("") => Ok(None),
        Some(text) => check_text(what, text, MAX_LABEL_LENGTH).map(|()| Some(text.into())),
    }
}

/// The table may be opened in a spreadsheet, which would run a formula.
fn check_text(what: &str, text: &str, most: usize) -> Result<()> {
    let is_formula = text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    let fits = (1..=most).contains(&text.chars().count());
    if fits && !is_formula && !text.contains(char::is_control) {
        return Ok(());
    }
    Err(Error::InvalidInput(format!(
        "{what} must be a number, or 1 to {most} characters that do not start with =, +, - or @"
    )))
}

fn check_room(what: &str, count: usize, most: usize) -> Result<()> {
    if count > most {
        return Err(Error::InvalidInput(format!(
            "a recorder holds {most} {what}: save its survey, and start another"
        )));
    }
    Ok(())
}
