//! Indoor positioning: the k reference points nearest to a scan.
//!
//! The platform holds the map V, a row per reference point, and the device its scan f. They get
//! additive shares of each squared distance, and a garbled circuit gives the device the nearest
//! rows. The shares come one of two ways:
//!
//! - [`direct`]: by oblivious transfer, with the scan at hand. Steps: open, shares, release.
//! - [`stock`]: by Paillier, ahead of time, for a random a in place of f. Steps: batch, then slot
//!   and circuit for each fix. Later, release takes f − a.
//!
//! # What leaks
//!
//! The platform learns the venue, the time, and whether the scan heard anything on the map. The
//! device learns the [`Layout`] and the nearest rows. A cheating device can offset the distances
//! and so learn up to k·log2(M) bits of V per release, which is why releases have a quota.

pub mod direct;
mod encoding;
mod layout;
pub mod messages;
pub mod platform;
mod radio_map;
mod selection;
mod shape;
pub mod stock;

pub use encoding::{Fingerprint, encode, identifier};
pub use layout::{Fix, Layout, MAX_SCAN_LENGTH, Place, Venue};
pub use radio_map::RadioMap;
pub use shape::{MAX_ACCESS_POINTS, MAX_NEIGHBOURS, MAX_REFERENCE_POINTS, Shape};

/// Names one import of a venue's map.
pub type MapVersion = [u8; 16];
