//! Positioning at the paper's size, and its parts.

use std::hint::black_box;

use aes::Aes128Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use cpu_time::ProcessTime;
use veilway_blocks::{Block, Prg};
use veilway_garbling::Garbler;
use veilway_paillier::SecretKey;
use veilway_protocols::locate::messages::{Request, Step};
use veilway_protocols::locate::platform::{self, BatchTerms};
use veilway_protocols::locate::stock::{Batching, FULL_BATCH};
use veilway_protocols::locate::{Fingerprint, Layout, Place, RadioMap, direct, encode};
use veilway_protocols::{Error, Result, wire};

use crate::{Figures, seconds};

const ROWS: usize = 505;
const COLUMNS: u16 = 241;
const HEARD: u16 = 48;

pub fn venue() -> Result<RadioMap> {
    let mut prg = Prg::new(Block::ZERO);
    let mut fingerprint = |row: usize| -> Fingerprint {
        let draws = (0..HEARD).zip(prg.blocks(HEARD.into()));
        let dbm = |draw: Block| -55.0 - f64::from(draw.to_bytes()[0] % 25);
        encode(draws.map(|(at, draw)| ((row as u16 + 5 * at) % COLUMNS, dbm(draw))))
    };
    let layout = Layout {
        version: [0; 16],
        neighbours: 3,
        access_points: Vec::from_iter((0..COLUMNS).map(|column| column.to_string())),
        places: vec![
            Place {
                x: 0.0,
                y: 0.0,
                floor: None,
                building: None
            };
            ROWS
        ],
    };
    RadioMap::new(layout, (0..ROWS).map(&mut fingerprint).collect())
}

/// Every entry has the same secret here, which costs the same and is safe nowhere else.
fn answer(map: &RadioMap, key: &[u8], request: &[u8]) -> Result<Vec<u8>> {
    let (secret, entry, shape) = (&[1; 32], [0; 16], map.venue().shape());
    let terms = BatchTerms {
        key,
        fixes: FULL_BATCH,
    };
    match wire::decode::<Request>(request)?.step {
        Step::Open { .. } => Ok(platform::open(entry, secret)),
        Step::Shares { transfer, .. } => platform::shares(map, secret, transfer),
        Step::DirectRelease {
            continuation,
            transfer,
            ..
        } => platform::release_direct(map, secret, continuation, transfer),
        Step::Batch {
            proof, ciphertexts, ..
        } => {
            platform::check_batch(shape, key, proof, FULL_BATCH)?;
            platform::batch(map, (entry, 0), secret, terms, ciphertexts, &[])
        }
        Step::Slot { slot, .. } => platform::slot(shape, (secret, terms), slot, entry, secret),
        Step::Circuit { transfer, .. } => platform::circuit(map, secret, transfer),
        Step::StockRelease {
            continuation,
            masked_scan,
            ..
        } => platform::release_stock(map, secret, continuation, masked_scan),
        Step::Ticket { .. } | Step::Query { .. } => Err(Error::Malformed),
    }
}

fn fixes() -> Result<Figures> {
    let (map, key) = (venue()?, SecretKey::generate(&[2; 32]));
    let (venue, public, scan) = (map.venue(), key.public_key().to_bytes(), &map.rows()[7]);
    let answer = |request: Vec<u8>| answer(&map, &public, &request);
    let locate = || {
        let (state, request) = direct::Opening::new(venue, scan, &[3; 32]);
        let (state, request) = state.next(&answer(request)?)?;
        let (state, request) = state.next(&answer(request)?)?;
        state.finish(&answer(request)?)
    };
    let direct = seconds(31, || assert_eq!(locate().unwrap().neighbours[0], 7));

    let start = ProcessTime::now();
    let (state, request) = Batching::new(venue, &key, FULL_BATCH, &[4; 32])?;
    let mut stock = Vec::new();
    for slot in state.finish(&answer(request)?)? {
        let (state, request) = slot.open(venue);
        let (state, request) = state.next(&answer(request)?)?;
        stock.push(state.finish(&answer(request)?)?);
    }
    let stocking = start.elapsed().as_secs_f64() / stock.len() as f64;
    let stocked = seconds(stock.len(), || {
        let (state, request) = stock.pop().unwrap().spend(venue, scan);
        assert_eq!(
            state.finish(&answer(request).unwrap()).unwrap().neighbours[0],
            7
        );
    });
    Ok(vec![
        ("direct", direct),
        ("stocking", stocking),
        ("stocked", stocked),
    ])
}

/// The platform's part of a fix with no stock.
pub fn platform_alone() -> Result<Figures> {
    let map = venue()?;
    let answer = |request: &[u8]| answer(&map, &[], request).unwrap();
    let (state, open) = direct::Opening::new(map.venue(), &map.rows()[7], &[3; 32]);
    let (state, shares) = state.next(&answer(&open))?;
    let (_, release) = state.next(&answer(&shares))?;
    let requests = [open, shares, release];
    let direct = seconds(101, || {
        requests
            .iter()
            .for_each(|request| drop(black_box(answer(request))))
    });
    Ok(vec![("direct", direct)])
}

fn parts() -> Figures {
    let mut numbers = vec![0; 10 * 768];
    Prg::new(Block::ZERO).fill(&mut numbers);
    (numbers[0], numbers[767], numbers[768]) = (255, 255, 255);
    let (modulus, exponent, bases) = (&numbers[..768], &numbers[768..1536], &numbers[1536..]);
    let powers = seconds(5, || {
        drop(black_box(veilway_bignum::powers(modulus, exponent, bases)))
    });

    let (cipher, mut blocks) = (
        Aes128Enc::new(&[0; 16].into()),
        vec![aes::Block::default(); 1920],
    );
    let circuit = veilway_circuits::top_k(ROWS, 3, 12);
    let (labels, mut tables) = (Prg::new(Block::ZERO).blocks(circuit.inputs()), Vec::new());
    // The two take turns, so that a busy neighbour slows both alike.
    let mut turns = Vec::from_iter((0..101).map(|_| {
        let aes = seconds(3, || {
            (0..100).for_each(|_| cipher.encrypt_blocks(black_box(&mut blocks)))
        });
        let garbling = seconds(3, || {
            tables.clear();
            black_box(Garbler::new(&[5; 32]).garble(&circuit, &labels, &mut tables));
        });
        (aes, garbling)
    }));
    turns.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (aes, garbling) = turns[turns.len() / 2];
    vec![
        ("power", powers / 8.0),
        ("aes_block", aes / (100 * blocks.len()) as f64),
        ("and_gate", garbling / circuit.and_gates() as f64),
        ("and_gates", circuit.and_gates() as f64),
    ]
}

pub fn run() -> Result<Figures> {
    Ok([parts(), fixes()?].concat())
}
