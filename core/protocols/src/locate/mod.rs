//! Indoor positioning: the k reference points nearest to a scan.
//!
//! The platform holds the map V, a row per reference point, and the device its scan f. They get
//! additive shares of each squared distance, and a garbled circuit gives the device the nearest
//! rows. The shares come one of three ways:
//!
//! - [`direct`]: by oblivious transfer, with the scan at hand. Steps: open, shares, release.
//! - [`stock`]: by Paillier, ahead of time, for a random a in place of f. Steps: batch, then slot
//!   and circuit for each fix. Later, release takes f − a.
//! - [`tiled`]: by ring-LWE, for the 48 rows of one tile and to seven bits. Steps: query, on a
//!   ticket that the last answer brought. [`tiling`] makes the tiles.
//!
//! # What leaks
//!
//! The platform learns the venue and the time. The device learns the [`Layout`], any
//! [`tiled::Directory`], and the nearest rows. A cheating device can offset the distances
//! and so learn up to k·log2(M) bits of V per release, which is why releases have a quota.

pub mod direct;
mod draws;
mod encoding;
mod identifiers;
mod layout;
pub mod messages;
pub mod platform;
mod radio_map;
mod selection;
mod shape;
pub mod stock;
pub mod tiled;
pub mod tiling;

pub use encoding::{Fingerprint, Signals, add_up, encode, fingerprint, signals, strength};
pub use identifiers::{identifier, padded_identifier};
pub use layout::{Fix, Layout, MAX_SCAN_LENGTH, Place, Venue, measured};
pub use radio_map::RadioMap;
pub use shape::{MAX_ACCESS_POINTS, MAX_NEIGHBOURS, MAX_REFERENCE_POINTS, Shape};

/// Names one import of a venue's map.
pub type MapVersion = [u8; 16];
