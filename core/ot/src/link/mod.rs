//! A link: base OTs that are run once, and then serve one numbered request after another.
//!
//! The sender makes an [`offer`], the receiver's [`ReceiverLink::new`] answers it, and
//! [`SenderLink::new`] takes the answer. Both sides hash their keys forward for each request, so the
//! keys that they hold open no earlier one.
//!
//! The sender's offset lasts as long as the link, and whether a crafted request passes tells the
//! receiver a bit of it. So the caller must check **one request at a time, and none after one has
//! failed**. Learning j bits then succeeds with probability 2^−j over the link's life.

mod kem;
mod receiver;
mod sender;
#[cfg(test)]
mod tests;

use veilway_blocks::Block;
use zeroize::Zeroizing;

use crate::COLUMNS;
use crate::base::Transcript;
use crate::extension::Extension;
use crate::matrix::column_blocks;
pub use receiver::ReceiverLink;
pub use sender::{SenderLink, offer};

const NONCE_BYTES: usize = 16;
const DIGEST_BYTES: usize = 32;

/// What both sides of a set-up must agree on.
#[derive(Clone, Copy)]
pub struct SetUp<'a> {
    /// Unique to this set-up.
    pub name: &'a [u8; 16],
    /// Whether each base OT is also run with ML-KEM-768, which takes 430 KB in all.
    pub is_post_quantum: bool,
}

/// The length of a request for `count` OTs: a nonce, the matrix, and the check.
///
/// The sender can work out what each column's hash must be, so a digest stands for them all.
pub fn request_bytes(count: usize) -> usize {
    NONCE_BYTES + (COLUMNS * column_blocks(count) + 1) * Block::BYTES + DIGEST_BYTES
}

fn transcript(context: &[u8], nonce: &[u8]) -> Transcript {
    let mut hasher = blake3::Hasher::new_derive_key("veilway ot v1 link request");
    Transcript(hasher.update(nonce).update(context).finalize().into())
}

fn extension(transcript: &Transcript) -> Extension<'_> {
    Extension {
        transcript,
        round: 0,
        stream: &transcript.0,
    }
}

fn digest(column_hashes: &[Block]) -> blake3::Hash {
    let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key("veilway ot v1 link check"));
    hasher.update(bytemuck::cast_slice(column_hashes));
    hasher.finalize()
}

/// No stream's name is this short, so the next key gives away none of them.
fn hash_forward(keys: &mut [[u8; 32]]) {
    for key in keys {
        *key = blake3::keyed_hash(key, b"next").into();
    }
}
