//! Face login: whether a probe is near the template that a device enrolled.
//!
//! A template has one of two protocols, which share their models, enrolments and messages. One is
//! [`ot`]. The other is JL-CF, in [`device`] and [`platform`]: the platform keeps the template
//! encrypted under the device's Joye-Libert key, and a login has three steps:
//!
//! 1. `probe`: the device sends its probe, encrypted and proven small. It gets the squared
//!    distance and the probe's squared length, each under a mask that it cannot shift.
//! 2. `release`: it feeds both to a garbled circuit, which unmasks and compares them.
//! 3. `finish`: it returns the output label, which only the platform can read, if that is one of
//!    the two that the platform has committed to.
//!
//! # What leaks
//!
//! Both sides learn yes or no. The device's key and the platform's database together reveal the
//! template. Nothing here tells a face from a photograph of it.

pub mod attestation;
mod decision;
pub mod device;
mod enrolment;
mod garbled;
pub mod messages;
mod model;
pub mod ot;
pub mod platform;

pub use enrolment::{Enrolment, Invitation, Profile, Protocol};
pub use model::{MAX_VALUES, MIN_VALUES, Model, NORM, Vector};
