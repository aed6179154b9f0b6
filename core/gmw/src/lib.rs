//! Two parties evaluate a circuit on XOR shares, after Goldreich, Micali and Wigderson.
//!
//! Each AND gate spends a multiplication triple, and each layer of them is one exchange of two bits
//! a gate. [`Triples`] come from a [`dealer`] or from [`transfer`]. A dealer's may carry 64-bit MACs
//! under a shared key, and a party that cheats is then caught before any output is opened.
//!
//! There is no I/O: the caller supplies a [`Peer`].

mod bits;
pub mod dealer;
mod run;
pub mod transfer;
mod triples;

pub use run::run;
pub use triples::Triples;

/// One of the two parties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The one that made the invitation. Its inputs come first.
    Host = 0,
    /// The one that accepted.
    Guest = 1,
}

impl Role {
    /// The other one.
    pub fn other(self) -> Self {
        if self == Self::Host {
            Self::Guest
        } else {
            Self::Host
        }
    }
}

/// The other party, over a private and authenticated channel.
pub trait Peer: Send {
    /// Why an exchange or a run failed.
    type Error: From<Error> + Send;

    /// Sends this round's message, and gets the other's.
    fn exchange(
        &mut self,
        message: Vec<u8>,
    ) -> impl Future<Output = Result<Vec<u8>, Self::Error>> + Send;
}

/// Why a run was given up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A message has the wrong form.
    #[error("a message has the wrong length or form")]
    Malformed,
    /// A share does not match its MAC.
    #[error("the other side changed a share")]
    Cheated,
}
