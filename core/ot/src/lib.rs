//! Oblivious transfer (OT) extension that withstands a malicious receiver.
//!
//! 1. The [`Sender`] makes an offer: its half of 128 base OTs.
//! 2. The [`Receiver`] answers with a request: its half of the base OTs, the extension matrix for
//!    its choice bits, and a proof that the matrix is consistent.
//! 3. The sender checks the request. It now has two keys per OT, and the receiver has the one it
//!    chose. They spend the keys on wire labels, or on shares of products.
//!
//! Steps 2 and 3 can be repeated on one offer, each time under a new round number. The extension
//! is that of Keller, Orsini and Scholl (KOS), with the revised check.
//!
//! A [`link`] keeps its base OTs for many requests. Without one, everything follows from the two
//! seeds, so the sender need keep nothing between steps. That leaves two duties to the caller:
//!
//! - Answer one request per seed and round, and retire the seed after [`Error::Inconsistent`].
//!   Whether a crafted request passes tells the receiver a bit of the sender's secret.
//! - Make one request per seed and round. Two reveal the XOR of their choices.
//!
//! ```
//! use veilway_blocks::Block;
//! use veilway_ot::{Receiver, Sender};
//!
//! // Real seeds and offsets are secret.
//! let (sender, offset) = (Sender::new(&[1; 32]), Block::from_bytes([3; 16]));
//! let receiver = Receiver::new(&[2; 32], &sender.offer())?;
//! let (request, keys) = receiver.extend(0, &[false, true]);
//!
//! let mut reply = Vec::new();
//! let zeros = sender.extend(0, 2, &request)?.send_labels(offset, &mut reply);
//! assert_eq!(keys.receive_labels(&reply)?, [zeros[0], zeros[1] ^ offset]);
//! # Ok::<(), veilway_ot::Error>(())
//! ```

mod base;
mod check;
mod error;
mod extension;
pub mod field;
mod keys;
mod labels;
pub mod link;
mod matrix;
mod packing;
mod product;
mod receiver;
mod request;
mod sender;
#[cfg(test)]
mod tests;

pub use base::OFFER_BYTES;
pub use error::Error;
pub use keys::{ReceiverKeys, SenderKeys};
pub use product::product_bytes;
pub use receiver::Receiver;
pub use request::request_bytes;
pub use sender::Sender;

/// The number of base OTs, which is also the number of columns in the extension matrix.
const COLUMNS: usize = 128;
