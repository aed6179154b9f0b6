//! Two devices that compute together, through a relay that reads nothing.
//!
//! The host makes an [`Invitation`], whose link holds the terms and a secret that the platform never
//! sees. That secret authenticates a fresh key exchange on X25519 and [`kem`], and a [`Channel`]
//! carries the rest.

pub mod card;
mod channel;
pub mod deal;
mod invitation;
pub mod kem;
pub mod messages;

pub use channel::{Channel, Greeting, Hello};
pub use invitation::{Ask, Invitation, SessionTerms, Source};
pub use veilway_gmw::{Peer, Role};
