//! From a face model's embedding to the integers that are compared.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use veilway_joye_libert::BOUND;
use zeroize::Zeroizing;

use crate::error::require;
use crate::{Result, wire};

/// The fewest values in an embedding.
pub const MIN_VALUES: usize = 128;
/// The most.
pub const MAX_VALUES: usize = veilway_joye_libert::MAX_VALUES;

/// That of an encoded face, but for rounding.
pub(super) const SQUARED_LENGTH: i32 = BOUND as i32 * BOUND as i32;

/// The squared lengths that a JL-CF probe may have: 128², give or take 4%. A shorter one would be near
/// every template.
pub const NORM: RangeInclusive<u16> = 15_729..=17_039;

/// How many times nearer to the mean, or further from it, an embedding may be than the usual one.
/// The nearest allowed is a blend of many faces, and another model's embedding is mostly further.
const NEAREST: f64 = 4.0;
const FURTHEST: f64 = 2.0;

/// An encoded face.
pub type Vector = Zeroizing<Vec<i16>>;

/// The part of a calibration that devices get.
#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    /// The operator's name for it.
    pub name: String,
    /// The mean embedding.
    pub mean: Vec<f64>,
    /// The median distance of an embedding from the mean.
    pub radius: f64,
}

impl Model {
    /// Checks a model that has been read or built.
    pub fn checked(self) -> Result<Self> {
        require((MIN_VALUES..=MAX_VALUES).contains(&self.mean.len()), || {
            let values = self.mean.len();
            format!("an embedding must have {MIN_VALUES} to {MAX_VALUES} values, not {values}")
        })?;
        let is_finite = self.mean.iter().all(|value| value.is_finite());
        require(
            is_finite && self.radius.is_normal() && self.radius > 0.0,
            || "the mean must be finite, and the radius above zero".into(),
        )?;
        Ok(self)
    }

    /// Names this encoding. The threshold is no part of it.
    pub fn digest(&self) -> [u8; 32] {
        blake3::derive_key("veilway face 1 model", &wire::encode(self))
    }

    /// Checks the number of values alone, which says nothing of the face.
    pub fn check_length(&self, embedding: &[f64]) -> Result<()> {
        let (name, wanted, given) = (&self.name, self.mean.len(), embedding.len());
        require(given == wanted, || {
            format!("the embedding has {given} values, and model {name} has {wanted}")
        })
    }

    /// Subtracts the mean, scales to length 128 and rounds, with ties to even.
    pub fn encode(&self, embedding: &[f64]) -> Result<Vector> {
        Ok(scale(&self.direction(embedding)?, BOUND.into()))
    }

    /// A template for a login by OT: as [`Self::encode`], in signed bytes.
    pub fn encode_template(&self, embedding: &[f64]) -> Result<Vector> {
        self.encode(embedding).map(clip_to_bytes)
    }

    /// A probe for a login by OT: as a template, at the largest scale, in quarters, that leaves it
    /// no longer than 128.
    pub fn encode_probe(&self, embedding: &[f64]) -> Result<Vector> {
        let direction = self.direction(embedding)?;
        let scaled = |quarters| clip_to_bytes(scale(&direction, f64::from(quarters) / 4.0));
        let mut probes = (0..=4 * BOUND).rev().map(scaled);
        let fitting = probes.find(|probe| squared_length(probe) <= SQUARED_LENGTH);
        Ok(fitting.expect("the last is all zeros"))
    }

    /// The embedding less the mean, at length 1.
    fn direction(&self, embedding: &[f64]) -> Result<Zeroizing<Vec<f64>>> {
        let name = &self.name;
        self.check_length(embedding)?;
        require(embedding.iter().all(|value| value.is_finite()), || {
            "the embedding holds NaN or an infinity".into()
        })?;
        let centred = || {
            embedding
                .iter()
                .zip(&self.mean)
                .map(|(value, mean)| value - mean)
        };
        let length = centred().map(|value| value * value).sum::<f64>().sqrt();
        require(
            (self.radius / NEAREST..=self.radius * FURTHEST).contains(&length),
            || format!("the embedding is unlike those of model {name}: is it from another model?"),
        )?;

        let direction = Zeroizing::new(Vec::from_iter(centred().map(|value| value / length)));
        let norm = squared_length(&scale(&direction, BOUND.into()));
        require(NORM.contains(&(norm as u16)), || {
            "the embedding's values are so alike that rounding changes its length".into()
        })?;
        Ok(direction)
    }
}

pub(super) fn squared_length(vector: &[i16]) -> i32 {
    vector.iter().map(|&value| i32::from(value).pow(2)).sum()
}

fn scale(direction: &[f64], length: f64) -> Vector {
    let scaled = |value: &f64| (value * length).round_ties_even() as i16;
    Vector::new(direction.iter().map(scaled).collect())
}

fn clip_to_bytes(mut vector: Vector) -> Vector {
    for value in vector.iter_mut() {
        *value = i16::min(*value, i8::MAX.into());
    }
    vector
}
