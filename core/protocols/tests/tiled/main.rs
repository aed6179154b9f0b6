//! Tiled fixes, each against a plain model that is given the same noise.

mod run;

use std::collections::HashSet;

use run::{Run, venue};
use veilway_blocks::Prg;
use veilway_protocols::locate::messages::Answer;
use veilway_protocols::locate::tiled::{Directory, TiledMap, TiledVenue, Tiles};
use veilway_protocols::locate::tiling::Tiler;
use veilway_protocols::locate::{Signals, signals};
use veilway_protocols::{Error, wire};

/// What is heard at each of `rows` places along a corridor, with an access point at every second.
fn corridor(rows: usize, range: usize, seed: u8) -> Vec<Signals> {
    let mut prg = Prg::new([seed; 16].into());
    let listen = |row: usize| {
        let fading = prg
            .blocks(range)
            .into_iter()
            .map(|one| one.to_bytes()[0] % 6);
        let dbm = |at: usize, fading: u8| {
            -40.0 - 100.0 * at.abs_diff(range / 2) as f64 / range as f64 - f64::from(fading)
        };
        signals((fading.enumerate()).map(|(at, fading)| ((row / 2 + at) as u16, dbm(at, fading))))
    };
    (0..rows).map(listen).collect()
}

fn tiles(rows: usize, range: usize, width: usize) -> Tiles {
    let tiler = Tiler::new(corridor(rows, range, 0), rows + range);
    tiler.unwrap().tiles(rows / 18, width)
}

fn run(rows: usize, k: u8) -> Run {
    Run::new(venue(rows, rows + 30, k), tiles(rows, 30, 64))
}

#[test]
fn every_k_and_every_size_around_one_tile_equals_the_model() {
    for rows in [1, 2, 47, 48, 49, 200] {
        for k in 1..=7 {
            let mut run = run(rows, k);
            for (row, scan) in corridor(rows, 30, k).iter().enumerate().step_by(23) {
                let neighbours = run.locate(scan).0.unwrap();
                assert_eq!(neighbours.len(), rows.min(k.into()));
                assert!(neighbours[0].abs_diff(row) <= 6, "{row}: {neighbours:?}");
            }
        }
    }
}

#[test]
fn the_densest_rows_and_the_widest_tiles_wrap_nothing() {
    // A flat row of 2,047 ones is the most that a map takes.
    let flat = |row: u16| Vec::from_iter((0..2_047).map(|at| (row + at, 0.2)));
    let rows = [corridor(60, 700, 0), Vec::from_iter((0..10).map(flat))].concat();
    let tiles = Tiler::new(rows.clone(), 2_100).unwrap().tiles(4, 256);
    assert_eq!(tiles.width, 256);
    let mut run = Run::new(venue(70, 2_100, 7), tiles);
    for scan in rows.iter().step_by(3) {
        assert!(run.locate(scan).0.is_some());
    }
}

#[test]
fn the_noisiest_map_gets_fewer_tiles_and_wraps_nothing() {
    // A row that hears one access point is short, so its last column is large.
    let rows = Vec::from_iter((0..4_000).map(|row| vec![(row / 16, 0.5)]));
    let mut tiler = Tiler::new(rows.clone(), 250).unwrap();
    let tiles = tiler.tiles(250, 64);
    assert!((100..250).contains(&tiles.tiles.len()));

    let venue = venue(4_000, 250, 3);
    let mut more = tiles.clone();
    for _ in 0..4 {
        more.tiles.extend(tiles.tiles.clone());
        more.values.extend(tiles.values.clone());
    }
    let refusal = TiledMap::new(&venue, more).err().unwrap();
    assert!(refusal.to_string().contains("too noisy"));
    let mut run = Run::new(venue, tiles);
    for scan in rows.iter().step_by(300) {
        run.locate(scan);
    }
}

#[test]
fn a_request_has_one_length_whatever_the_scan() {
    let (mut run, mut scans) = (run(200, 3), corridor(200, 30, 1));
    scans[0].clear();
    let (fixes, requests): (Vec<_>, Vec<_>) =
        (scans.iter().step_by(40).map(|scan| run.locate(scan))).unzip();
    assert_eq!(fixes.iter().position(Option::is_some), Some(1));
    assert!(requests.iter().all(|one| one.len() == requests[0].len()));
}

#[test]
fn a_spoilt_transfer_or_circuit_gives_an_error_and_no_fix() {
    let (mut run, scan) = (run(49, 3), &corridor(49, 30, 1)[9]);
    let flip_last = |bytes: &mut Vec<u8>| *bytes.last_mut().unwrap() ^= 1;
    let inconsistent = Error::Transfer(veilway_ot::Error::Inconsistent);
    assert_eq!(run.meddled(scan, flip_last, |_| ()), Err(inconsistent));
    let spoil = |reply: &mut Vec<u8>| reply[10_000..20_000].fill(0);
    assert_eq!(run.meddled(scan, |_| (), spoil), Err(Error::Undecodable));
    let with_short_ticket = |reply: &mut Vec<u8>| {
        let mut answer: Answer = wire::decode(reply).unwrap();
        answer.next.samples.pop();
        *reply = wire::encode(&answer);
    };
    assert_eq!(
        run.meddled(scan, |_| (), with_short_ticket),
        Err(Error::Malformed)
    );
}

#[test]
fn tiles_follow_from_the_rows_and_list_nothing_by_rank() {
    let made = tiles(200, 30, 32);
    assert_eq!(wire::encode(&made), wire::encode(&tiles(200, 30, 32)));
    let covered = HashSet::<_>::from_iter(made.tiles.iter().flat_map(|tile| &tile.rows));
    assert_eq!((made.tiles.len(), covered.len(), made.width), (11, 200, 32));
    for tile in &made.tiles {
        let bins = || tile.rows.chunks(4);
        assert!(bins().is_sorted() && bins().all(|bin| bin.is_sorted()));
        assert_eq!(tile.weights.iter().map(|one| one.1).max(), Some(7));
    }
    let small = tiles(48, 30, 64);
    assert_eq!(small.tiles.len(), 1);
    assert!(small.tiles[0].weights.is_empty() && small.tiles[0].rows.is_sorted());
}

#[test]
fn three_rows_apart_from_the_rest_get_no_weights_of_their_own() {
    let apart = Vec::from_iter((0..3).map(|_| vec![(150, 0.5), (151, 0.3)]));
    let rows = [corridor(100, 30, 0), apart].concat();
    for tile in Tiler::new(rows, 152).unwrap().tiles(10, 64).tiles {
        assert!(tile.weights.iter().any(|&(column, _)| column < 150));
    }
}

#[test]
fn tiles_that_break_a_rule_are_refused_with_it() {
    type Edit = fn(&mut Tiles);
    let cases: [(Edit, &str); 8] = [
        (|all| all.width = 257, "2 to 256 columns"),
        (|all| all.tiles.clear(), "1 to 1024 tiles"),
        (|all| all.tiles[1].rows[0] = 60, "tile 1 must list 48"),
        (|all| all.tiles[0].rows.fill(0), "48 different"),
        (|all| all.tiles[0].columns.reverse(), "columns, rising"),
        (|all| all.tiles[0].weights[0].1 = 8, "from 1 to 7"),
        (|all| all.values[2][0].push(0), "tile 2 needs a value"),
        (|all| all.values[0][0].fill(15), "above 960"),
    ];
    for (edit, rule) in cases {
        let mut tiles = tiles(60, 30, 64);
        edit(&mut tiles);
        let refusal = TiledMap::new(&venue(60, 90, 3), tiles).err().unwrap();
        assert!(refusal.to_string().contains(rule), "{refusal}");
    }
}

#[test]
fn a_device_reads_the_directory_whole_and_checks_it() {
    let run = run(200, 3);
    let sent = run.tiled.venue().directory();
    let read: Directory = wire::decode(&wire::encode(sent)).unwrap();
    for (read, sent) in read.tiles.iter().zip(&sent.tiles) {
        assert_eq!(
            (&read.columns, &read.weights),
            (&sent.columns, &sent.weights)
        );
    }
    assert!(TiledVenue::new(&venue(100, 230, 3), read.clone()).is_err());
    let group_rows = 0;
    assert!(TiledVenue::new(&run.venue, Directory { group_rows, ..read }).is_err());
}

/// `tests/test_real_surveys.py` writes the file, and runs this.
#[test]
#[ignore = "it needs a survey's tiles and scans in the file VEILWAY_TEST_SURVEY"]
fn every_scan_of_a_real_survey_equals_the_model() {
    type Survey = (usize, usize, Vec<u8>, Vec<Signals>);
    let file = std::fs::read(std::env::var("VEILWAY_TEST_SURVEY").unwrap()).unwrap();
    let (rows, columns, tiles, scans): Survey = serde_json::from_slice(&file).unwrap();
    for k in 1..=7 {
        let mut run = Run::new(venue(rows, columns, k), wire::decode(&tiles).unwrap());
        for scan in scans.iter().step_by(if k == 3 { 1 } else { 10 }) {
            assert!(run.locate(scan).0.is_some());
        }
    }
}
