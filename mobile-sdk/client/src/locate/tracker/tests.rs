//! What a tracker makes of fixes, on a floor with a shop from x = 50 to 90.

use veilway_protocols::locate::{Layout, Place};

use super::*;
use crate::locate::site::Description;
use crate::simulation::{Fate, Phone};

const SITE: &str = r#"{"units": "metres", "floors": [{"floor": "1", "zones_on_earth": false, "zones":
    [{"name": "shop", "properties": {}, "polygons": [[[[50,-40],[90,-40],[90,40],[50,40],[50,-40]]]]}]
}]}"#;

fn place(x: f64, floor: &str) -> Place {
    Place {
        x,
        y: 0.0,
        floor: Some(floor.into()),
        building: None,
    }
}

fn answer(x: f64, floor: &str, radius: f64) -> Answer {
    let layout = Layout {
        version: Default::default(),
        neighbours: 1,
        access_points: vec!["a".into()],
        places: vec![place(0.0, "1"), place(300.0, "2")],
    };
    let map = Map::new(layout, None, Description::parse(SITE.as_bytes()).unwrap()).unwrap();
    let (place, neighbours) = (place(x, floor), vec![0]);
    let located = (map.site).describe(Fix { place, neighbours }, false, Some(radius));
    Answer::Fix(Box::new(located), Arc::new(map))
}

/// Each is a fix's time, x, floor and radius.
fn track<'a>(fixes: impl IntoIterator<Item = (f64, f64, &'a str, f64)>) -> Vec<Located> {
    let mut walk = Walk::default();
    let step = |(at, x, floor, radius)| {
        walk.take(&answer(x, floor, radius), at);
        walk.report(answer(x, floor, radius), at).unwrap()
    };
    fixes.into_iter().map(step).collect()
}

/// Two seconds apart, with a radius of 8 m.
fn track_steadily<'a>(fixes: impl IntoIterator<Item = (f64, &'a str)>) -> Vec<Located> {
    track(
        (0..)
            .zip(fixes)
            .map(|(at, (x, floor))| (f64::from(2 * at), x, floor, 8.0)),
    )
}

fn floors(fixes: &[Located]) -> String {
    String::from_iter(fixes.iter().map(|one| one.fix.place.floor.clone().unwrap()))
}

#[test]
fn a_walk_is_followed_with_less_noise() {
    let truth = |step: usize| 10.0 + 2.4 * step as f64;
    let fixes = track_steadily((0..60).map(|step| (truth(step) + [-6.0, 6.0][step % 2], "1")));
    for (step, located) in fixes.iter().enumerate().skip(10) {
        assert!((located.fix.place.x - truth(step)).abs() < 2.5, "{step}");
    }
}

#[test]
fn the_floor_changes_only_with_a_second_fix() {
    let fixes = track_steadily(["1", "2", "1", "2", "3", "2", "2", "2"].map(|floor| (9.0, floor)));
    assert_eq!(floors(&fixes), "11111122");
}

#[test]
fn a_far_fix_counts_only_with_a_second_one() {
    let fixes = track_steadily([10.0, 200.0, 10.0, 200.0, 202.0].map(|x| (x, "1")));
    let found = Vec::from_iter(fixes.iter().map(|one| one.fix.place.x));
    assert_eq!(found, [10.0, 10.0, 10.0, 10.0, 202.0]);
}

#[test]
fn vague_fixes_neither_change_the_floor_nor_hold_it() {
    let fixes = [("3", 60.0), ("1", 8.0), ("2", 60.0), ("2", 60.0)];
    let fixes = (0..).zip(fixes);
    let fixes = track(fixes.map(|(at, (floor, radius))| (f64::from(at), 9.0, floor, radius)));
    assert_eq!(floors(&fixes), "3111");
}

#[test]
fn after_a_gap_the_first_fix_is_believed() {
    let fixes = track([(0.0, 70.0, "1", 8.0), (60.0, 200.0, "2", 5.0)]);
    assert!(fixes[1].fix.place == place(200.0, "2"));
    assert_eq!(fixes[1].accuracy, Some(5.0));
    assert_eq!((fixes[0].entered.len(), fixes[1].left.len()), (1, 1));
}

#[test]
fn lingering_at_an_edge_enters_once_and_leaves_once() {
    let lingering = (0..40).map(|step| [46.0, 47.0, 53.0, 54.0, 53.0][step % 5]);
    let leaving = (0..12).map(|step| 50.0 - 2.5 * f64::from(step));
    let fixes = track_steadily(lingering.chain(leaving).map(|x| (x, "1")));
    let count = |of: fn(&Located) -> usize| fixes.iter().map(of).sum::<usize>();
    let crossings = (fixes.windows(2)).filter(|pair| pair[0].zones != pair[1].zones);
    assert!(crossings.count() > 10);
    assert_eq!(count(|one| one.entered.len()), 1);
    assert_eq!(count(|one| one.left.len()), 1);
}

#[test]
fn a_scan_whose_answer_was_unusable_is_not_sent_again() {
    let mut phone = Phone::new();
    let tracker = phone.client.venue("hall").unwrap().track();
    for (name, at) in [("A", 0.0), (" a", 1.0)] {
        let update = tracker.update(vec![(name.into(), -60.0)], Some(at));
        let result = phone.play(update, [Fate::reply(200, "nonsense")]);
        assert!(matches!(result, Err(Error::Protocol(_))));
    }
    assert_eq!(phone.paths().len(), 1);
}

#[test]
fn a_stream_goes_on_after_an_unusable_answer_and_ends_at_a_bad_scan() {
    let mut phone = Phone::new();
    let tracker = phone.client.venue("hall").unwrap().track();
    let update = |dbm| tracker.update_or_skip(vec![("a".into(), dbm)]);
    let result = phone.play(update(-60.0), [Fate::reply(200, "nonsense")]);
    assert!(matches!(result, Ok(None)));
    let result = phone.play(update(60.0), []);
    assert!(matches!(result, Err(Error::InvalidInput(_))));
}
