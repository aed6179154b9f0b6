//! One party's shares of triples (a, b, a·b).

use zeroize::Zeroizing;

use crate::bits::Words;

/// Triples for one run. They are packed 64 to a word.
#[derive(Default)]
pub struct Triples {
    pub(crate) shares: [Words; 3],
    pub(crate) macs: Option<Macs>,
}

/// For each shared bit x, the two parties' MACs add up to x times the sum of their keys.
#[derive(Default)]
pub(crate) struct Macs {
    pub key: Zeroizing<u64>,
    /// Of a, b and c, for each triple in turn.
    pub triples: Words,
    /// A random bit for each of this party's inputs. The other's share of it is zero.
    pub own_masks: Words,
    /// Of every input's mask, the host's first.
    pub masks: Words,
}
