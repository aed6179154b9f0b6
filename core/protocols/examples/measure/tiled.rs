//! A tiled fix at the paper's size, with the work that each side does to keep its link.

use veilway_protocols::link::device::{Link, Opening};
use veilway_protocols::link::messages::Step as LinkStep;
use veilway_protocols::link::platform::{self, LinkKeys};
use veilway_protocols::locate::Signals;
use veilway_protocols::locate::messages::{Request, Step};
use veilway_protocols::locate::tiled::{Issued, Querying, TiledMap};
use veilway_protocols::locate::tiling::Tiler;
use veilway_protocols::{Result, sealing, wire};

use crate::{Figures, locate, seconds};

const TILES: usize = 28;
const WIDTH: usize = 128;

/// Every entry is the same here, which costs the same and is safe nowhere else.
const ISSUED: Issued = Issued {
    entry: [0; 16],
    expires: 0,
    secret: &[1; 32],
};

/// The device's end, and the platform's sealed.
pub fn link(is_post_quantum: bool) -> Result<(Link, Vec<u8>)> {
    let (state, _) = Opening::new(is_post_quantum, &[2; 32]);
    let offer = platform::open((ISSUED.entry, 0), ISSUED.secret, is_post_quantum);
    let (state, request) = state.next(&offer)?;
    let LinkStep::SetUp { entry, answer } = wire::decode(&request)? else {
        unreachable!()
    };
    let keys = LinkKeys::set_up(entry, ISSUED.secret, is_post_quantum, answer)?;
    Ok((state.finish(&wire::encode(&()))?, keys.seal(ISSUED.secret)))
}

pub fn run() -> Result<Figures> {
    let map = locate::venue()?;
    let venue = map.venue();
    let widen = |row: &Vec<(u16, u8)>| row.iter().map(|&(at, value)| (at, value.into())).collect();
    let rows: Vec<Signals> = map.rows().iter().map(widen).collect();
    let mut tiler = Tiler::new(rows.clone(), venue.layout().access_points.len())?;
    let tiled = TiledMap::new(venue, tiler.tiles(TILES, WIDTH))?;

    let ((mut device, mut sealed), mut ticket) = (link(true)?, Some(tiled.ticket(ISSUED)));
    let mut locate = || -> Result<_> {
        let (maps, spent) = ((venue, tiled.venue()), ticket.take().unwrap());
        let (state, request) = Querying::new(maps, &rows[7], spent, &mut device, &[3; 32])?;
        let stored = sealing::seal(&[4; 32], &wire::encode(&device));
        device = wire::decode(&sealing::open(&[4; 32], &stored)?)?;
        let Step::Query {
            query, transfer, ..
        } = wire::decode::<Request>(&request)?.step
        else {
            unreachable!()
        };
        let keys = LinkKeys::open(ISSUED.secret, &sealed, 1)?;
        sealed = keys.seal(ISSUED.secret);
        let (next, fix) =
            state.finish(&tiled.answer((ISSUED, ISSUED), query, &keys, &transfer)?)?;
        ticket = Some(next);
        Ok(fix?.unwrap().neighbours)
    };
    let mut found = Vec::new();
    let fix = seconds(1001, || found = locate().unwrap());
    assert!(tiled.can_give(&rows[7], &found));
    let set_up = |is_post_quantum| seconds(11, || drop(link(is_post_quantum).unwrap()));
    Ok(vec![
        ("tiled", fix),
        ("link", set_up(true)),
        ("classical_link", set_up(false)),
    ])
}
