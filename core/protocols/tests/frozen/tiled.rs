//! The link, and a tiled fix.

use veilway_protocols::link::device::{Link, Opening};
use veilway_protocols::link::messages::Step as LinkStep;
use veilway_protocols::link::platform::{self, LinkKeys};
use veilway_protocols::locate::messages::{Request, Step};
use veilway_protocols::locate::tiled::{Issued, Querying, Tile, TiledMap, Tiles, request_ticket};
use veilway_protocols::locate::{Layout, Venue};
use veilway_protocols::{Result, wire};

use super::{frozen, map};

pub const SECRET: [u8; 32] = [1; 32];

pub fn link(name: &str, is_post_quantum: bool) -> Result<(Link, Vec<u8>)> {
    let frozen = |step: &str, message| frozen(&format!("{name}-{step}"), message);
    let (state, request) = Opening::new(is_post_quantum, &[2; 32]);
    frozen("open", request);
    let offer = platform::open(([3; 16], 4), &SECRET, is_post_quantum);
    let (state, request) = state.next(&frozen("offer", offer))?;
    let request = frozen("set-up", request);
    let LinkStep::SetUp { entry, answer } = wire::decode(&request)? else {
        panic!()
    };
    let row = LinkKeys::set_up(entry, &SECRET, is_post_quantum, answer)?.seal(&SECRET);
    let link = state.finish(&[1])?;
    frozen("stored", wire::encode(&link));
    Ok((link, frozen("row", row)))
}

#[test]
fn a_link_with_ml_kem() -> Result<()> {
    link("kem-link", true).map(drop)
}

#[test]
fn a_tiled_fix() -> Result<()> {
    let small = map()?.venue().layout().clone();
    let venue = Venue::new(Layout {
        places: vec![small.places[0].clone(); 50],
        ..small
    })?;
    let tile = |first: u16| Tile {
        rows: (first..first + 48).collect(),
        columns: vec![0, 1],
        weights: vec![(first / 2, 7)],
    };
    let values = Vec::from_iter((0..48).map(|row| match row {
        5 => vec![0, 15],
        30 => vec![7, 15],
        _ => vec![15, 0],
    }));
    let tiles = Tiles {
        width: 4,
        tiles: vec![tile(0), tile(2)],
        values: vec![values; 2],
    };
    frozen("tiles", wire::encode(&tiles));
    let tiled = TiledMap::new(&venue, tiles)?;
    frozen("directory", wire::encode(&Some(tiled.venue().directory())));

    let ((mut link, row), secrets) = (link("link", false)?, [[5; 32], [6; 32]]);
    let [spent, next] = [0, 1].map(|at| Issued {
        entry: [at as u8; 16],
        expires: 7,
        secret: &secrets[at],
    });
    frozen("ticket", request_ticket(&venue, &[8; 32]));
    let ticket = wire::decode(&frozen("ticketed", wire::encode(&tiled.ticket(spent))))?;
    let (maps, scan) = ((&venue, tiled.venue()), vec![(1, 0.5)]);
    let (state, request) = Querying::new(maps, &scan, ticket, &mut link, &[9; 32])?;
    let request = frozen("query", request);
    let Step::Query {
        query, transfer, ..
    } = wire::decode::<Request>(&request)?.step
    else {
        panic!()
    };
    let keys = LinkKeys::open(&SECRET, &row, 1)?;
    let answer = tiled.answer((spent, next), query, &keys, &transfer)?;
    let (_, fix) = state.finish(&frozen("tiled-answer", answer))?;
    assert_eq!(fix?.unwrap().neighbours, [7, 32]);
    Ok(())
}
