//! Where a recorder places scans, and what it refuses.

use super::*;

fn add(recorder: &Recorder, dbm: f64, at: f64) {
    recorder.add(vec![("a".into(), dbm)], Some(at)).unwrap();
}

fn mark(recorder: &Recorder, x: f64, floor: &str, at: f64) {
    (recorder.mark(x, 0.0, Some(floor.into()), None, Some(at))).unwrap();
}

fn rows(recorder: &Recorder) -> Vec<String> {
    let table = recorder.survey().unwrap().table;
    table.lines().skip(1).map(String::from).collect()
}

fn is_refused(result: Result<()>) -> bool {
    matches!(result, Err(Error::InvalidInput(_)))
}

#[test]
fn scans_are_placed_by_their_time_whenever_they_come() {
    let recorder = Recorder::default();
    mark(&recorder, 0.0, "1", 10.0);
    add(&recorder, -50.0, 10.0);
    add(&recorder, -51.0, 11.0);
    mark(&recorder, 8.0, "1", 14.0);
    mark(&recorder, 2.0, "1", 16.0);
    add(&recorder, -52.0, 15.0);
    add(&recorder, -53.0, 16.0);
    let expected = [
        "1,1,a,-50,0,0,1,",
        "1,2,a,-51,2,0,1,",
        "1,3,a,-52,5,0,1,",
        "1,4,a,-53,2,0,1,",
    ];
    assert_eq!(rows(&recorder), expected);
}

#[test]
fn no_scan_is_placed_beyond_the_marks_on_stairs_or_between_walks() {
    let recorder = Recorder::default();
    add(&recorder, -50.0, 0.0);
    mark(&recorder, 0.0, "1", 1.0);
    add(&recorder, -51.0, 2.0);
    mark(&recorder, 4.0, "2", 3.0);
    add(&recorder, -52.0, 4.0);
    recorder.end_walk();
    recorder.end_walk();
    mark(&recorder, 10.0, "2", 5.0);
    add(&recorder, -53.0, 6.0);
    assert_eq!(recorder.survey().unwrap().unplaced, 4);
    mark(&recorder, 20.0, "2", 7.0);
    assert_eq!(rows(&recorder), ["2,1,a,-53,15,0,2,"]);
}

#[test]
fn a_cached_scan_counts_once_in_any_order_and_spelling() {
    let recorder = Recorder::default();
    mark(&recorder, 0.0, "1", 0.0);
    let scans = [
        vec![("a", -50.0), ("b", -60.0)],
        vec![("B", -60.0), ("a", -70.0), ("a", -50.0), ("c", 127.0)],
        vec![("c", 0.0)],
    ];
    for scan in scans {
        let scan = scan.into_iter().map(|(name, dbm)| (name.into(), dbm));
        recorder.add(scan.collect(), Some(0.0)).unwrap();
    }
    let survey = recorder.survey().unwrap();
    assert_eq!((survey.scans, survey.repeated), (1, 2));
}

#[test]
fn labels_are_quoted_and_may_be_negative_numbers() {
    let recorder = Recorder::default();
    let (floor, building) = (Some(" -1 ".into()), Some("East, \"old\"".into()));
    recorder.mark(1.0, 2.0, floor, building, Some(0.0)).unwrap();
    add(&recorder, -50.0, 0.0);
    assert_eq!(rows(&recorder), [r#"1,1,a,-50,1,2,-1,"East, ""old""""#]);
}

#[test]
fn bad_input_is_refused_and_leaves_no_trace() {
    let recorder = Recorder::default();
    mark(&recorder, 0.0, "1", 5.0);
    for (x, at) in [(f64::NAN, 6.0), (2e12, 6.0), (0.0, f64::NAN), (0.0, 4.0)] {
        assert!(is_refused(recorder.mark(x, 0.0, None, None, Some(at))));
    }
    for text in ["=1+1", "@a", "a\nb", &"z".repeat(129)] {
        let floor = Some(text.into());
        assert!(is_refused(recorder.mark(0.0, 0.0, floor, None, Some(6.0))));
        let scan = vec![(text.into(), -50.0)];
        assert!(is_refused(recorder.add(scan, Some(6.0))));
    }
    add(&recorder, -50.0, 6.0);
    mark(&recorder, 2.0, "1", 7.0);
    assert_eq!(rows(&recorder), ["1,1,a,-50,1,0,1,"]);
}

#[test]
fn a_full_recorder_refuses_more_and_keeps_its_survey() {
    let recorder = Recorder::default();
    mark(&recorder, 0.0, "1", 0.0);
    add(&recorder, -50.0, 0.0);
    lock(&recorder.0).readings = MAX_READINGS;
    lock(&recorder.0).marks = MAX_MARKS;
    assert!(is_refused(recorder.add(vec![("a".into(), -51.0)], None)));
    assert!(is_refused(recorder.mark(0.0, 0.0, None, None, Some(1.0))));
    assert_eq!(recorder.survey().unwrap().scans, 1);
}
