//! Maps, and the platform's side of `locate`.

use pyo3::prelude::*;
use rayon::prelude::*;
use veilway_paillier::MODULUS_BYTES;
use veilway_protocols::locate::messages::{Request, Step};
use veilway_protocols::locate::platform;
use veilway_protocols::locate::{self, Fingerprint, Layout, MapVersion, Place};
use veilway_protocols::{EntryId, Error, Seed, wire};

use crate::link::Transfer;
use crate::tiles::Signals;
use crate::{compute, refusal};

pub type PlaceTuple = (f64, f64, Option<String>, Option<String>);

pub fn tuple(place: Place) -> PlaceTuple {
    (place.x, place.y, place.floor, place.building)
}

/// A fix's place and neighbours.
pub type FixTuple = (PlaceTuple, Vec<usize>);

pub fn fix_tuple(fix: locate::Fix) -> FixTuple {
    (tuple(fix.place), fix.neighbours)
}

fn place((x, y, floor, building): PlaceTuple) -> Place {
    Place {
        x,
        y,
        floor,
        building,
    }
}

/// What a batch's entry records, for the slots that follow.
#[pyclass(frozen, get_all, from_py_object)]
#[derive(Clone)]
pub struct BatchTerms {
    /// The device's Paillier modulus.
    key: Vec<u8>,
    fixes: u8,
}

#[pymethods]
impl BatchTerms {
    /// This is stored before the key is checked, so a key that is too long is cut.
    fn dump(&self) -> Vec<u8> {
        let key = &self.key[..self.key.len().min(MODULUS_BYTES)];
        [&[self.fixes], key].concat()
    }

    #[staticmethod]
    fn load(stored: &[u8]) -> PyResult<Self> {
        let (&fixes, key) = stored
            .split_first()
            .ok_or(Error::Malformed)
            .map_err(refusal)?;
        let key = key.to_vec();
        Ok(Self { key, fixes })
    }
}

/// What the ledger must know of a step before it is answered.
#[pyclass(frozen)]
#[derive(Clone)]
pub enum LocateStep {
    Open {},
    Shares { entry: EntryId },
    DirectRelease { entry: EntryId },
    Batch { terms: BatchTerms },
    Slot { batch: EntryId, slot: u8 },
    Circuit { entry: EntryId },
    StockRelease { entry: EntryId },
    Ticket {},
    Query { entry: EntryId, transfer: Transfer },
}

#[pyclass(frozen, get_all)]
pub struct LocateRequest {
    map_version: MapVersion,
    step: LocateStep,
}

#[pymethods]
impl LocateRequest {
    #[new]
    fn new(request: &[u8]) -> PyResult<Self> {
        let Request { map, step } = wire::decode(request).map_err(refusal)?;
        let step = match step {
            Step::Open { .. } => LocateStep::Open {},
            Step::Shares { entry, .. } => LocateStep::Shares { entry },
            Step::DirectRelease { entry, .. } => LocateStep::DirectRelease { entry },
            Step::Batch { key, fixes, .. } => {
                let key = key.to_vec();
                let terms = BatchTerms { key, fixes };
                LocateStep::Batch { terms }
            }
            Step::Slot { batch, slot } => LocateStep::Slot { batch, slot },
            Step::Circuit { entry, .. } => LocateStep::Circuit { entry },
            Step::StockRelease { entry, .. } => LocateStep::StockRelease { entry },
            Step::Ticket { .. } => LocateStep::Ticket {},
            Step::Query {
                entry, transfer, ..
            } => {
                let transfer = Transfer::of(&transfer);
                LocateStep::Query { entry, transfer }
            }
        };
        Ok(Self {
            map_version: map,
            step,
        })
    }
}

#[pyclass(frozen)]
pub struct RadioMap(pub locate::RadioMap);

#[pymethods]
impl RadioMap {
    /// A row is its columns and their values. The rows are converted one by one, to save memory.
    #[new]
    fn new(
        py: Python,
        version: MapVersion,
        neighbours: u8,
        access_points: Vec<String>,
        places: Vec<PlaceTuple>,
        rows: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let places = places.into_iter().map(place).collect();
        let layout = Layout {
            version,
            neighbours,
            access_points,
            places,
        };
        let row = |row: PyResult<Bound<PyAny>>| {
            let (columns, values): (Vec<u16>, Vec<u8>) = row?.extract()?;
            Ok(columns.into_iter().zip(values).collect())
        };
        let rows = rows.try_iter()?.map(row).collect::<PyResult<_>>()?;
        compute(py, || locate::RadioMap::new(layout, rows)).map(Self)
    }

    #[staticmethod]
    fn load(py: Python, layout: &[u8], signals: &[u8]) -> PyResult<Self> {
        compute(py, || {
            locate::RadioMap::new(wire::decode(layout)?, wire::decode(signals)?)
        })
        .map(Self)
    }

    fn dump(&self) -> (Vec<u8>, Vec<u8>) {
        (
            wire::encode(self.0.venue().layout()),
            wire::encode(&self.0.rows()),
        )
    }

    #[getter]
    fn neighbours(&self) -> u8 {
        self.0.venue().layout().neighbours
    }

    #[getter]
    fn access_points(&self) -> Vec<String> {
        self.0.venue().layout().access_points.clone()
    }

    #[getter]
    fn places(&self) -> Vec<PlaceTuple> {
        self.0
            .venue()
            .layout()
            .places
            .iter()
            .cloned()
            .map(tuple)
            .collect()
    }

    #[getter]
    fn rows(&self) -> Vec<(Vec<u16>, Vec<u16>)> {
        let unzip = |row: &Fingerprint| {
            row.iter()
                .map(|&(column, value)| (column, u16::from(value)))
                .unzip()
        };
        self.0.rows().iter().map(unzip).collect()
    }

    #[getter]
    fn allows_direct(&self) -> bool {
        self.0.venue().shape().allows_direct()
    }

    fn direct_fix_bytes(&self, py: Python) -> usize {
        py.detach(|| self.0.venue().shape().direct_bytes())
    }

    fn stocked_fix_bytes(&self, py: Python) -> usize {
        py.detach(|| self.0.venue().shape().stocked_bytes())
    }

    /// Reads scans of (identifier, dBm) as a device would, one by one.
    fn listen(&self, scans: &Bound<PyAny>) -> PyResult<Signals> {
        let read = |scan: PyResult<Bound<PyAny>>| {
            let scan: Vec<_> = scan?.extract()?;
            self.0.venue().signals(&scan).map_err(refusal)
        };
        Ok(Signals(
            scans.try_iter()?.map(read).collect::<PyResult<_>>()?,
        ))
    }

    /// The map's own rows, which are coarser than the survey's.
    fn signals(&self) -> Signals {
        let widen = |row: &Fingerprint| row.iter().map(|&(at, value)| (at, value.into())).collect();
        Signals(self.0.rows().iter().map(widen).collect())
    }

    /// A map of the same access points, with other rows.
    fn with_rows(&self, py: Python, places: Vec<PlaceTuple>, rows: &Signals) -> PyResult<Self> {
        let layout = Layout {
            places: places.into_iter().map(place).collect(),
            ..self.0.venue().layout().clone()
        };
        let rows = rows.0.iter().map(locate::fingerprint);
        compute(py, || locate::RadioMap::new(layout, rows.collect())).map(Self)
    }

    fn locate_plain(&self, py: Python, scans: &Signals) -> Vec<Option<FixTuple>> {
        let locate = |scan| (self.0.locate_plain(&locate::fingerprint(scan))).map(fix_tuple);
        py.detach(|| scans.0.par_iter().map(locate).collect())
    }

    /// Answers `open`, `shares`, `circuit` or `release`.
    fn answer(
        &self,
        py: Python,
        request: &[u8],
        entry: EntryId,
        secret: Seed,
    ) -> PyResult<Vec<u8>> {
        let (map, secret) = (&self.0, &secret);
        compute(py, || match wire::decode::<Request>(request)?.step {
            Step::Open { .. } => Ok(platform::open(entry, secret)),
            Step::Shares { transfer, .. } => platform::shares(map, secret, transfer),
            Step::DirectRelease {
                continuation,
                transfer,
                ..
            } => platform::release_direct(map, secret, continuation, transfer),
            Step::Circuit { transfer, .. } => platform::circuit(map, secret, transfer),
            Step::StockRelease {
                continuation,
                masked_scan,
                ..
            } => platform::release_stock(map, secret, continuation, masked_scan),
            _ => Err(Error::Malformed),
        })
    }

    fn check_batch(&self, py: Python, request: &[u8]) -> PyResult<usize> {
        compute(py, || match wire::decode::<Request>(request)?.step {
            Step::Batch {
                key, proof, fixes, ..
            } => platform::check_batch(self.0.venue().shape(), key, proof, fixes),
            _ => Err(Error::Malformed),
        })
    }

    fn answer_batch(
        &self,
        py: Python,
        request: &[u8],
        entry: EntryId,
        expires_at: u64,
        secret: Seed,
        ready_masks: &[u8],
    ) -> PyResult<Vec<u8>> {
        compute(py, || match wire::decode::<Request>(request)?.step {
            Step::Batch {
                key,
                fixes,
                ciphertexts,
                ..
            } => platform::batch(
                &self.0,
                (entry, expires_at),
                &secret,
                platform::BatchTerms { key, fixes },
                ciphertexts,
                ready_masks,
            ),
            _ => Err(Error::Malformed),
        })
    }

    fn answer_slot(
        &self,
        py: Python,
        batch_terms: &BatchTerms,
        batch_secret: Seed,
        slot: u8,
        entry: EntryId,
        secret: Seed,
    ) -> PyResult<Vec<u8>> {
        let terms = platform::BatchTerms {
            key: &batch_terms.key,
            fixes: batch_terms.fixes,
        };
        let batch = (&batch_secret, terms);
        compute(py, || {
            platform::slot(self.0.venue().shape(), batch, slot, entry, &secret)
        })
    }
}

#[pyfunction]
pub fn masks(py: Python, key: &[u8], secret: Seed, count: usize) -> PyResult<Vec<u8>> {
    compute(py, || platform::masks(key, &secret, count))
}

#[pyfunction]
pub fn encode(readings: Vec<(u16, f64)>) -> Fingerprint {
    locate::encode(readings)
}

#[pyfunction]
pub fn identifier(text: &str) -> String {
    locate::identifier(text)
}

#[pyfunction]
pub fn padded_identifier(text: &str) -> String {
    locate::padded_identifier(text)
}
