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

/// The squared lengths that a probe may have: 128², give or take 4%. A shorter one would be near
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

        let scale = |value: f64| (value / length * f64::from(BOUND)).round_ties_even() as i16;
        let vector = Vector::new(centred().map(scale).collect());
        let norm = vector
            .iter()
            .map(|&value| value.unsigned_abs().pow(2))
            .sum();
        require(NORM.contains(&norm), || {
            "the embedding's values are so alike that rounding changes its length".into()
        })?;
        Ok(vector)
    }
}
