//! Both sides of tiled fixes, with the plain model beside them.

use veilway_protocols::link::device::{Link, Opening};
use veilway_protocols::link::messages::Step as LinkStep;
use veilway_protocols::link::platform::{self, LinkKeys};
use veilway_protocols::locate::messages::{Request, Step, Ticket};
use veilway_protocols::locate::tiled::{Issued, Querying, TiledMap, Tiles};
use veilway_protocols::locate::{Layout, Place, Signals, Venue};
use veilway_protocols::{Result, Seed, wire};
use veilway_rlwe::model::Model;

const VERSION: [u8; 16] = [9; 16];
const LINK_SECRET: Seed = [1; 32];

pub struct Run {
    pub venue: Venue,
    pub tiled: TiledMap,
    model: Model,
    link: Link,
    row: Vec<u8>,
    fixes: u32,
}

pub fn venue(rows: usize, columns: usize, neighbours: u8) -> Venue {
    let place = |row| Place {
        x: row as f64,
        y: 0.0,
        floor: None,
        building: None,
    };
    let layout = Layout {
        version: VERSION,
        neighbours,
        access_points: (0..columns).map(|column| column.to_string()).collect(),
        places: (0..rows).map(place).collect(),
    };
    Venue::new(layout).unwrap()
}

fn derive(seed: &Seed, purpose: &[u8]) -> Seed {
    blake3::keyed_hash(seed, purpose).into()
}

/// D, from the tiles' values, by the rule and not by the product's code.
fn matrix(tiles: &Tiles) -> Vec<Vec<u8>> {
    let part = |values: &Vec<u8>| {
        let length: f64 = values.iter().map(|&value| f64::from(value).powi(2)).sum();
        let mut part = values.clone();
        part.resize(usize::from(tiles.width) - 1, 0);
        part.push(u8::from(length > 0.0) * ((960.0 - length) / 8.0).round() as u8);
        part
    };
    let row = |at: usize| {
        tiles
            .values
            .iter()
            .flat_map(|rows| part(&rows[at]))
            .collect()
    };
    (0..tiles.values[0].len()).map(row).collect()
}

/// The scan's tile, and its vector.
fn route(tiles: &Tiles, scan: &Signals) -> (usize, Vec<u8>) {
    let power = |column| match scan.binary_search_by_key(&column, |one| one.0) {
        Ok(at) => scan[at].1,
        Err(_) => 0.0,
    };
    let mut best = (0, 0.0);
    for (index, tile) in tiles.tiles.iter().enumerate() {
        let weights = || tile.weights.iter().map(|&(at, w)| (at, f64::from(w)));
        let length = weights().map(|(_, w)| w * w).sum::<f64>().sqrt();
        let score = (1.0 / length) * weights().map(|(at, w)| w * power(at)).sum::<f64>();
        if score > best.1 {
            best = (index, score);
        }
    }
    let heard = Vec::from_iter(tiles.tiles[best.0].columns.iter().map(|&at| power(at)));
    let length = heard.iter().map(|one| one * one).sum::<f64>().sqrt();
    let scaled = |quarters: u8| {
        let value =
            |one: &f64| (one / length * (f64::from(quarters) / 4.0)).round_ties_even() as u8;
        Vec::from_iter(heard.iter().map(|one| value(one).min(15)))
    };
    let fits = |values: &Vec<u8>| values.iter().map(|&v| u32::from(v * v)).sum::<u32>() <= 960;
    let values = (0..=120).rev().map(scaled).find(fits).unwrap();

    let width = usize::from(tiles.width);
    let mut vector = vec![0; tiles.tiles.len() * width];
    vector[best.0 * width..][..values.len()].copy_from_slice(&values);
    vector[best.0 * width + width - 1] = 4;
    (best.0, vector)
}

impl Run {
    pub fn new(venue: Venue, tiles: Tiles) -> Self {
        let (state, _) = Opening::new(false, &[2; 32]);
        let offer = platform::open(([3; 16], 0), &LINK_SECRET, false);
        let (state, request) = state.next(&offer).unwrap();
        let Ok(LinkStep::SetUp { entry, answer }) = wire::decode(&request) else {
            panic!()
        };
        let keys = LinkKeys::set_up(entry, &LINK_SECRET, false, answer).unwrap();
        Self {
            model: Model::new(&VERSION, &matrix(&tiles)),
            tiled: TiledMap::new(&venue, tiles).unwrap(),
            venue,
            link: state.finish(&[1]).unwrap(),
            row: keys.seal(&LINK_SECRET),
            fixes: 0,
        }
    }

    /// The neighbours, once they have been checked against the model's, and the request.
    pub fn locate(&mut self, scan: &Signals) -> (Option<Vec<usize>>, Vec<u8>) {
        self.meddled(scan, |_| (), |_| ()).unwrap()
    }

    pub fn meddled(
        &mut self,
        scan: &Signals,
        alter_request: impl FnOnce(&mut Vec<u8>),
        alter_reply: impl FnOnce(&mut Vec<u8>),
    ) -> Result<(Option<Vec<usize>>, Vec<u8>)> {
        self.fixes += 1;
        let [secret, seed] = [[4; 32], [5; 32]].map(|key| derive(&key, &self.fixes.to_le_bytes()));
        let issued = Issued {
            entry: [6; 16],
            expires: 0,
            secret: &secret,
        };
        let (maps, ticket) = ((&self.venue, self.tiled.venue()), self.tiled.ticket(issued));
        let (state, mut request) = Querying::new(maps, scan, ticket, &mut self.link, &seed)?;
        let keys = LinkKeys::open(&LINK_SECRET, &self.row, 1)?;
        self.row = keys.seal(&LINK_SECRET);
        alter_request(&mut request);
        let Step::Query {
            query, transfer, ..
        } = wire::decode::<Request>(&request)?.step
        else {
            panic!()
        };
        let mut reply = (self.tiled).answer((issued, issued), query, &keys, &transfer)?;
        alter_reply(&mut reply);
        let (Ticket { samples, .. }, fix) = state.finish(&reply)?;
        assert!((request.len() + reply.len()).abs_diff(self.tiled.venue().fix_bytes()) < 1_000);

        let seeds = (
            derive(&derive(&secret, b"ticket"), &VERSION),
            derive(&seed, b"query"),
        );
        let neighbours = fix?.map(|fix| fix.neighbours);
        let expected = self.plain(scan, (&seeds.0, &samples), (&seeds.1, query));
        assert_eq!(neighbours, expected);
        assert!((neighbours.iter()).all(|found| self.tiled.can_give(scan, found)));
        Ok((neighbours, request))
    }

    /// The neighbours under the same noise.
    fn plain(
        &self,
        scan: &Signals,
        ticket: (&Seed, &[u8]),
        query: (&Seed, &[u8]),
    ) -> Option<Vec<usize>> {
        let (layout, (tile, vector)) = (self.venue.layout(), route(self.tiled.tiles(), scan));
        let sums = self.model.sums(&vector, ticket, query);
        for sum in &sums {
            assert!((0..128).contains(&sum.rounded), "a distance has wrapped");
            assert!((8 * sum.rounded - (992 - sum.product)).abs() < 8 + 20);
        }
        let mut ranking = Vec::from_iter(0..sums.len());
        ranking.sort_by_key(|&position| sums[position].rounded);
        if layout.places.len() > 48 {
            let mut is_seen = [false; 12];
            ranking.retain(|position| !std::mem::replace(&mut is_seen[position / 4], true));
        }
        let rows = &self.tiled.tiles().tiles[tile].rows;
        let nearest = ranking.iter().take(layout.neighbours.into());
        let hears = vector.iter().filter(|&&value| value > 0).count() > 1;
        hears.then(|| nearest.map(|&position| rows[position].into()).collect())
    }
}
