//! Maps, and the platform's side of `locate`.

use pyo3::prelude::*;
use veilway_paillier::MODULUS_BYTES;
use veilway_protocols::locate::messages::{Request, Step};
use veilway_protocols::locate::platform;
use veilway_protocols::locate::{self, Fingerprint, Layout, MapVersion, Place};
use veilway_protocols::{EntryId, Error, Seed, wire};

use crate::{compute, refusal};

type PlaceTuple = (f64, f64, Option<String>, Option<String>);

fn tuple(place: Place) -> PlaceTuple {
    (place.x, place.y, place.floor, place.building)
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
        };
        Ok(Self {
            map_version: map,
            step,
        })
    }
}

#[pyclass(frozen)]
pub struct RadioMap(locate::RadioMap);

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
        let place = |(x, y, floor, building)| Place {
            x,
            y,
            floor,
            building,
        };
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

    #[pyo3(signature = (scan, without=None))]
    fn locate_plain(
        &self,
        py: Python,
        scan: Vec<(String, f64)>,
        without: Option<usize>,
    ) -> PyResult<Option<PlaceTuple>> {
        Ok(compute(py, || self.0.locate_plain(&scan, without))?.map(|fix| tuple(fix.place)))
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
            Step::Batch { .. } | Step::Slot { .. } => Err(Error::Malformed),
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
