//! The binary form of messages and stored state: a version byte, then postcard.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const VERSION: u8 = 1;

/// The bytes of `message`, in one allocation so that no copy of a secret is left behind.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let size = postcard::serialize_with_flavor(message, postcard::ser_flavors::Size::default());
    let mut bytes = vec![VERSION; 1 + size.expect("messages have known lengths")];
    postcard::to_slice(message, &mut bytes[1..]).expect("the buffer was measured");
    bytes
}

/// The message that fills `bytes` exactly.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    match decode_first(bytes)? {
        (message, []) => Ok(message),
        _ => Err(Error::Malformed),
    }
}

/// The message that `bytes` begin with, and what follows it.
pub fn decode_first<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<(T, &'a [u8])> {
    match bytes.split_first() {
        Some((&VERSION, body)) => postcard::take_from_bytes(body).map_err(|_| Error::Malformed),
        Some((&version, _)) => Err(Error::UnknownVersion(version)),
        None => Err(Error::Malformed),
    }
}

/// Two bytes per number. Postcard's varints would make a message's length depend on its secrets.
pub(crate) fn pack_words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub(crate) fn unpack_words(bytes: &[u8], count: usize) -> Result<Vec<u16>> {
    match bytes.as_chunks() {
        (words, []) if words.len() == count => {
            Ok(words.iter().map(|&word| u16::from_le_bytes(word)).collect())
        }
        _ => Err(Error::Malformed),
    }
}
