//! Making a map's tiles, and the platform's side of a tiled fix.

use pyo3::prelude::*;
use rayon::prelude::*;
use veilway_protocols::locate::messages::{Request, Step};
use veilway_protocols::locate::tiled::{self, Directory, Issued, Tile};
use veilway_protocols::locate::{self, tiling};
use veilway_protocols::{EntryId, Error, Seed, wire};

use crate::link::LinkKeys;
use crate::locate::{FixTuple, PlaceTuple, RadioMap, fix_tuple, tuple};
use crate::{compute, refusal};

/// A tile's rows, columns, weights and values.
type TileTuple = (Vec<u16>, Vec<u16>, Vec<(u16, u8)>, Vec<Vec<u8>>);

/// An entry's id, expiry and secret.
type IssuedTuple = (EntryId, u64, Seed);

fn issued((entry, expires, secret): &IssuedTuple) -> Issued<'_> {
    Issued {
        entry: *entry,
        expires: *expires,
        secret,
    }
}

/// What each of many scans or reference points heard, in one map's columns.
#[pyclass(frozen)]
pub struct Signals(pub Vec<locate::Signals>);

#[pymethods]
impl Signals {
    fn strengths(&self) -> Vec<f64> {
        self.0.iter().map(locate::strength).collect()
    }

    /// The sum of each group that hears something, and which groups those are.
    fn merged(&self, py: Python, groups: Vec<Vec<usize>>) -> (Self, Vec<usize>) {
        let sum = |group: &Vec<usize>| {
            locate::add_up(group.iter().flat_map(|&at| self.0[at].iter().copied()))
        };
        let sums = groups.par_iter().map(sum).enumerate();
        let heard = sums.filter(|(_, sum)| !locate::fingerprint(sum).is_empty());
        let (kept, sums) = py.detach(|| heard.unzip());
        (Self(sums), kept)
    }
}

#[pyclass(frozen)]
pub struct Tiles(tiled::Tiles);

#[pymethods]
impl Tiles {
    #[new]
    fn new(width: u16, parts: &Bound<PyAny>) -> PyResult<Self> {
        let (mut tiles, mut values) = (Vec::new(), Vec::new());
        for part in parts.try_iter()? {
            let (rows, columns, weights, own): TileTuple = part?.extract()?;
            tiles.push(Tile {
                rows,
                columns,
                weights,
            });
            values.push(own);
        }
        Ok(Self(tiled::Tiles {
            width,
            tiles,
            values,
        }))
    }

    #[staticmethod]
    fn load(stored: &[u8]) -> PyResult<Self> {
        wire::decode(stored).map(Self).map_err(refusal)
    }

    fn dump(&self) -> Vec<u8> {
        wire::encode(&self.0)
    }

    fn __len__(&self) -> usize {
        self.0.tiles.len()
    }

    #[getter]
    fn width(&self) -> u16 {
        self.0.width
    }

    #[getter]
    fn parts(&self) -> Vec<TileTuple> {
        let tiled::Tiles { tiles, values, .. } = self.0.clone();
        let part = |(tile, values): (Tile, _)| (tile.rows, tile.columns, tile.weights, values);
        tiles.into_iter().zip(values).map(part).collect()
    }
}

#[pyclass]
pub struct Tiler(tiling::Tiler);

#[pymethods]
impl Tiler {
    #[new]
    fn new(py: Python, rows: &Signals, columns: usize) -> PyResult<Self> {
        compute(py, || tiling::Tiler::new(rows.0.clone(), columns)).map(Self)
    }

    fn tiles(&mut self, py: Python, count: usize, width: usize) -> Tiles {
        Tiles(py.detach(|| self.0.tiles(count, width)))
    }
}

#[pyclass(frozen)]
pub struct TiledMap {
    radio_map: Py<RadioMap>,
    tiled: tiled::TiledMap,
}

#[pymethods]
impl TiledMap {
    #[new]
    fn new(py: Python, radio_map: Py<RadioMap>, tiles: &Tiles) -> PyResult<Self> {
        let venue = radio_map.get().0.venue();
        let tiled = compute(py, || tiled::TiledMap::new(venue, tiles.0.clone()))?;
        Ok(Self { radio_map, tiled })
    }

    /// What follows the layout, for a device that asks.
    fn directory(&self) -> Vec<u8> {
        wire::encode(&Some(self.tiled.venue().directory()))
    }

    fn memory_bytes(&self) -> usize {
        self.tiled.memory_bytes()
    }

    fn fix_bytes(&self) -> usize {
        self.tiled.venue().fix_bytes()
    }

    /// Each scan's position in the list stands for its noise.
    fn locate_plain(&self, py: Python, scans: &Signals) -> Vec<Option<FixTuple>> {
        let venue = self.radio_map.get().0.venue();
        let locate = |(at, scan)| (self.tiled.locate_plain(venue, scan, at as u64)).map(fix_tuple);
        py.detach(|| scans.0.par_iter().enumerate().map(locate).collect())
    }

    fn locate_by_directory(&self, py: Python, scans: &Signals) -> Vec<Option<PlaceTuple>> {
        let (venue, directory) = (
            self.radio_map.get().0.venue(),
            self.tiled.venue().directory(),
        );
        let places = py.detach(|| tiling::locate_by_directory(venue, directory, &scans.0));
        places.into_iter().map(|place| place.map(tuple)).collect()
    }

    /// Whether scan `index` can have these neighbours.
    fn can_give(&self, scans: &Signals, index: usize, neighbours: Vec<usize>) -> bool {
        self.tiled.can_give(&scans.0[index], &neighbours)
    }

    /// Answers `ticket`.
    fn ticket(&self, py: Python, issued: IssuedTuple) -> Vec<u8> {
        py.detach(|| wire::encode(&self.tiled.ticket(self::issued(&issued))))
    }

    /// Answers `query`.
    fn answer(
        &self,
        py: Python,
        request: &[u8],
        spent: IssuedTuple,
        next: IssuedTuple,
        link: &LinkKeys,
    ) -> PyResult<Vec<u8>> {
        compute(py, || match wire::decode::<Request>(request)?.step {
            Step::Query {
                query, transfer, ..
            } => (self.tiled).answer((issued(&spent), issued(&next)), query, &link.0, &transfer),
            _ => Err(Error::Malformed),
        })
    }
}

/// What follows the layout of a venue that has no tiles.
#[pyfunction]
pub fn no_directory() -> Vec<u8> {
    wire::encode(&None::<Directory>)
}
