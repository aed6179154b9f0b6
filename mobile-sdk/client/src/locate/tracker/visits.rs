//! Entering and leaving zones, without flicker at their edges.

use crate::locate::site::{Outline, Zone};

/// The seconds for which the dot must stay in a zone to enter it, or away from it to leave.
const DWELL: f64 = 3.0;

/// The dot is away from a zone once it is outside by this share of its radius.
const MARGIN: f64 = 0.5;

struct Visit {
    identity: (Zone, Option<[f64; 2]>),
    is_entered: bool,
    /// Since when the dot has said otherwise.
    doubted_since: Option<f64>,
}

/// The zones that have been entered, or are about to be.
#[derive(Default)]
pub(super) struct Visits(Vec<Visit>);

#[derive(Default)]
pub(super) struct Changes {
    pub entered: Vec<Zone>,
    pub left: Vec<Zone>,
}

impl Visits {
    /// `depths` has the zones of the dot's floor. There is no wait if its whole circle agrees.
    pub fn update(&mut self, depths: &[(&Outline, f64)], radius: f64, at: f64) -> Changes {
        let near = depths.iter().filter(|&&(_, depth)| depth > -2.0 * radius);
        let near = Vec::from_iter(near.map(|&(outline, depth)| (outline.identity(), depth)));
        for (identity, depth) in &near {
            if *depth >= 0.0 && !self.0.iter().any(|visit| visit.identity == *identity) {
                self.0.push(Visit {
                    identity: identity.clone(),
                    is_entered: false,
                    doubted_since: None,
                });
            }
        }
        let mut changes = Changes::default();
        self.0.retain_mut(|visit| {
            let found = near.iter().find(|one| one.0 == visit.identity);
            let depth = found.map_or(f64::NEG_INFINITY, |one| one.1);
            let (is_doubted, is_certain, change) = match visit.is_entered {
                true => (depth < -MARGIN * radius, found.is_none(), &mut changes.left),
                false => (depth >= 0.0, depth >= radius, &mut changes.entered),
            };
            visit.doubted_since = is_doubted.then(|| visit.doubted_since.unwrap_or(at));
            let since = visit.doubted_since;
            if since.is_some_and(|since| is_certain || at - since >= DWELL) {
                change.push(visit.identity.0.clone());
                (visit.is_entered, visit.doubted_since) = (!visit.is_entered, None);
            }
            visit.is_entered || visit.doubted_since.is_some()
        });
        changes
    }
}
