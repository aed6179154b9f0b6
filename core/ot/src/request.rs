//! The layout of the receiver's message.

use veilway_blocks::Block;

use crate::base::{POINT_BYTES, Point};
use crate::error::expect_length;
use crate::matrix::column_blocks;
use crate::{COLUMNS, Error};

const CHECK_BYTES: usize = (1 + COLUMNS) * Block::BYTES;

/// The length of a request for `count` OTs, or `usize::MAX` if no message could be that long.
pub fn request_bytes(count: usize) -> usize {
    column_blocks(count)
        .saturating_mul(COLUMNS * Block::BYTES)
        .saturating_add(POINT_BYTES + CHECK_BYTES)
}

/// A request's fields, in the order they are sent.
pub(crate) struct Request<'a> {
    /// The receiver's answer to the base OTs.
    pub answer: &'a Point,
    /// Column after column, the XOR of both base keys' streams and the choices.
    pub matrix: &'a [[u8; Block::BYTES]],
    pub choices_hash: Block,
    pub column_hashes: &'a [[u8; Block::BYTES]],
}

impl<'a> Request<'a> {
    pub fn parse(bytes: &'a [u8], count: usize) -> Result<Self, Error> {
        expect_length(bytes, request_bytes(count))?;
        let (blocks, _) = bytes[POINT_BYTES..].as_chunks();
        let (matrix, hashes) = blocks.split_at(COLUMNS * column_blocks(count));
        Ok(Self {
            answer: &bytes.as_chunks().0[0],
            matrix,
            choices_hash: hashes[0].into(),
            column_hashes: &hashes[1..],
        })
    }
}
