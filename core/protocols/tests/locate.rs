//! Whole fixes against a dense kNN written here, and cheating requests.

use std::sync::LazyLock;

use veilway_blocks::{Block, Prg};
use veilway_ot::Receiver;
use veilway_paillier::SecretKey;
use veilway_protocols::locate::messages::{self, Request, Step};
use veilway_protocols::locate::platform::{self, BatchTerms};
use veilway_protocols::locate::{Fingerprint, Layout, Place, RadioMap, direct, encode, stock};
use veilway_protocols::{Error, Result, Seed, wire};

static KEY: LazyLock<SecretKey> = LazyLock::new(|| SecretKey::generate(&[1; 32]));

const BATCH_SECRET: Seed = [200; 32];

fn fingerprints(count: usize, columns: u16, seed: u8) -> Vec<Fingerprint> {
    let mut prg = Prg::new([seed; 16].into());
    let reading = |block: Block| {
        let [column, dbm, ..] = block.to_bytes();
        (u16::from(column) % columns, -30.0 - f64::from(dbm % 60))
    };
    Vec::from_iter((0..count).map(|_| encode(prg.blocks(6).into_iter().map(reading))))
}

fn map(rows: Vec<Fingerprint>, columns: u16, neighbours: u8) -> RadioMap {
    let place = |row| Place {
        x: row as f64,
        y: 0.0,
        floor: None,
        building: None,
    };
    let layout = Layout {
        version: [9; 16],
        neighbours,
        access_points: Vec::from_iter((0..columns).map(|column| format!("ap{column}"))),
        places: Vec::from_iter((0..rows.len()).map(place)),
    };
    RadioMap::new(layout, rows).unwrap()
}

fn nearest(map: &RadioMap, scan: &Fingerprint) -> Vec<usize> {
    let layout = map.venue().layout();
    let distance = |row: &Fingerprint| {
        let mut difference = vec![0; layout.access_points.len()];
        for (fingerprint, sign) in [(row, 1), (scan, -1)] {
            for &(column, value) in fingerprint {
                difference[usize::from(column)] += sign * i32::from(value);
            }
        }
        difference.iter().map(|gap| gap * gap).sum::<i32>()
    };
    let mut rows = Vec::from_iter(0..map.rows().len());
    rows.sort_by_key(|&row| distance(&map.rows()[row]));
    rows.truncate(layout.neighbours.into());
    rows
}

/// The platform, with `secret` for the entry and no ledger.
fn answer(map: &RadioMap, secret: &Seed, fixes: u8, request: &[u8]) -> Result<Vec<u8>> {
    let terms = || BatchTerms {
        key: KEY.public_key().to_bytes().leak(),
        fixes,
    };
    match wire::decode::<Request>(request)?.step {
        Step::Open { .. } => Ok(platform::open([0; 16], secret)),
        Step::Shares { transfer, .. } => platform::shares(map, secret, transfer),
        Step::DirectRelease {
            continuation,
            transfer,
            ..
        } => platform::release_direct(map, secret, continuation, transfer),
        Step::Batch {
            key,
            proof,
            ciphertexts,
            ..
        } => {
            platform::check_batch(map.venue().shape(), key, proof, fixes)?;
            let ready = platform::masks(key, secret, 2)?;
            platform::batch(map, ([0; 16], 0), secret, terms(), ciphertexts, &ready)
        }
        Step::Slot { slot, .. } => platform::slot(
            map.venue().shape(),
            (&BATCH_SECRET, terms()),
            slot,
            [0; 16],
            secret,
        ),
        Step::Circuit { transfer, .. } => platform::circuit(map, secret, transfer),
        Step::StockRelease {
            continuation,
            masked_scan,
            ..
        } => platform::release_stock(map, secret, continuation, masked_scan),
        Step::Ticket { .. } | Step::Query { .. } => panic!("the map has no tiles"),
    }
}

/// A direct fix up to its last request.
fn begin<'a>(
    map: &'a RadioMap,
    scan: &Fingerprint,
    secret: &Seed,
) -> (direct::Releasing<'a>, Vec<u8>) {
    let (state, request) = direct::Opening::new(map.venue(), scan, &secret.map(|byte| !byte));
    let (state, request) = state
        .next(&answer(map, secret, 0, &request).unwrap())
        .unwrap();
    state
        .next(&answer(map, secret, 0, &request).unwrap())
        .unwrap()
}

/// Slot i's entry has the secret [i; 32].
fn prepare(map: &RadioMap, fixes: u8) -> Vec<stock::StockedFix> {
    let (state, request) = stock::Batching::new(map.venue(), &KEY, fixes, &[7; 32]).unwrap();
    let slots = state
        .finish(&answer(map, &BATCH_SECRET, fixes, &request).unwrap())
        .unwrap();
    let garble = |(index, slot): (u8, stock::Slot)| {
        let answer = |request: Vec<u8>| answer(map, &[index; 32], fixes, &request).unwrap();
        let (state, request) = slot.open(map.venue());
        let (state, request) = state.next(&answer(request)).unwrap();
        let stored = wire::encode(&state.finish(&answer(request)).unwrap());
        wire::decode(&stored).unwrap()
    };
    (0..).zip(slots).map(garble).collect()
}

fn assert_both_ways_match(map: &RadioMap, scans: &[Fingerprint]) {
    for ((index, scan), stocked) in (0..).zip(scans).zip(prepare(map, scans.len() as u8)) {
        let answer = |request: Vec<u8>| answer(map, &[index; 32], 0, &request).unwrap();
        let (state, request) = begin(map, scan, &[index; 32]);
        assert_eq!(
            state.finish(&answer(request)).unwrap().neighbours,
            nearest(map, scan)
        );
        let (state, request) = stocked.spend(map.venue(), scan);
        assert_eq!(
            state.finish(&answer(request)).unwrap().neighbours,
            nearest(map, scan)
        );
    }
}

#[test]
fn random_venues_match_a_plain_search() {
    for (rows, columns, k, fixes) in [(1, 1, 3, 1), (2, 3, 1, 2), (19, 7, 7, 43), (70, 40, 3, 6)] {
        let map = map(fingerprints(rows, columns, 1), columns, k);
        assert_both_ways_match(&map, &fingerprints(fixes, columns, 2));
    }
}

#[test]
fn the_greatest_distance_does_not_wrap() {
    let longest = |first: u16| {
        (first..)
            .zip([15; 9].into_iter().chain([4, 2, 1, 1]))
            .collect()
    };
    let map = map(vec![longest(0), vec![(0, 1)], longest(13)], 26, 3);
    assert_both_ways_match(&map, &[longest(13), longest(0)]);
}

#[test]
fn an_inconsistent_matrix_is_refused_at_every_step() {
    let (map, secret) = (map(fingerprints(5, 4, 1), 4, 3), [1; 32]);
    let opened = platform::open([0; 16], &secret);
    let offer = wire::decode::<messages::Opened>(&opened).unwrap().offer;
    let cheat = Receiver::new(&[2; 32], offer).unwrap();
    let (scan, input) = (
        cheat.extend_inconsistent(0, &[true; 16]),
        cheat.extend_inconsistent(1, &[true; 60]),
    );
    let shares = platform::shares(&map, &secret, &cheat.extend(0, &[true; 16]).0).unwrap();
    let continuation = wire::decode::<messages::Shares>(&shares)
        .unwrap()
        .continuation;
    for refused in [
        platform::shares(&map, &secret, &scan),
        platform::circuit(&map, &secret, &input),
        platform::release_direct(&map, &secret, continuation, &input),
    ] {
        assert_eq!(
            refused,
            Err(Error::Transfer(veilway_ot::Error::Inconsistent))
        );
    }
}

#[test]
fn a_continuation_serves_only_its_own_entry() {
    let map = map(fingerprints(5, 4, 1), 4, 3);
    let (_, request) = begin(&map, &map.rows()[0], &[1; 32]);
    assert_eq!(answer(&map, &[2; 32], 0, &request), Err(Error::BrokenSeal));
}

#[test]
fn damaged_labels_give_an_error_and_not_a_fix() {
    let map = map(fingerprints(5, 4, 1), 4, 3);
    let (state, request) = prepare(&map, 1)
        .remove(0)
        .spend(map.venue(), &map.rows()[0]);
    let mut reply = answer(&map, &[0; 32], 0, &request).unwrap();
    reply[100] ^= 0x10;
    assert_eq!(state.finish(&reply).err(), Some(Error::Undecodable));
}

#[test]
fn requests_that_are_cut_padded_or_newer_are_refused() {
    let map = map(fingerprints(5, 4, 1), 4, 3);
    let (_, mut request) = begin(&map, &map.rows()[0], &[1; 32]);
    let refusal = |request: &[u8]| answer(&map, &[1; 32], 0, request).err();
    for length in (0..request.len()).step_by(97) {
        assert_eq!(refusal(&request[..length]), Some(Error::Malformed));
    }
    assert_eq!(
        refusal(&[&request[..], &[0]].concat()),
        Some(Error::Malformed)
    );
    request[0] = 2;
    assert_eq!(refusal(&request), Some(Error::UnknownVersion(2)));
}

#[test]
fn each_stocked_fix_masks_every_number_of_the_scan_afresh() {
    let map = map(fingerprints(5, 4, 1), 4, 3);
    let mut numbers = std::collections::HashSet::new();
    for fix in prepare(&map, 3) {
        let (_, request) = fix.spend(map.venue(), &map.rows()[0]);
        let Step::StockRelease { masked_scan, .. } =
            wire::decode::<Request>(&request).unwrap().step
        else {
            panic!("a stocked fix sends a stock release");
        };
        numbers.extend(masked_scan.chunks(2).map(Vec::from));
    }
    assert_eq!(numbers.len(), 3 * 5);
}
