//! How a billing provider knows that a total is the sum of what the trip's providers added.
//!
//! The device gives each provider, inside its order, a key for checksums and a key of its own. The
//! provider seals its ciphertext's checksum under the second: that is its voucher. The bill carries
//! the seed of all these keys, and the checksums must add up to that of the total.
//!
//! A signature on the ciphertext itself would have to reach the billing provider together with the
//! ciphertext, and would show it who took part and what each charged.

use bytemuck::{bytes_of, try_pod_read_unaligned};
use serde::Serialize;
use veilway_seal::{Checksum, Parameters};

use crate::{Result, Seed, derive, sealing};

/// What an order carries, so that its provider can vouch.
#[derive(Serialize)]
pub struct VoucherKeys {
    /// The same for each of the trip's providers.
    #[serde(with = "hex")]
    pub checksum: Seed,
    /// This provider's alone.
    #[serde(with = "hex")]
    pub sealing: Seed,
}

impl VoucherKeys {
    /// Those of the provider at this position in the request.
    pub(super) fn new(seed: &Seed, position: usize) -> Self {
        Self {
            checksum: *derive(seed, "checksum"),
            sealing: *derive(seed, &format!("voucher {position}")),
        }
    }

    /// The voucher for a provider's own ciphertext.
    pub fn vouch(&self, parameters: &Parameters, ciphertext: &[u8]) -> Result<Vec<u8>> {
        let checksum = parameters.checksum(&self.checksum, ciphertext)?;
        Ok(sealing::seal(
            &self.sealing,
            bytes_of(&checksum.map(u64::to_le)),
        ))
    }
}

/// Whether `total` is the sum of one ciphertext from each of the bill's `providers`.
pub fn is_vouched_for(
    parameters: &Parameters,
    (seed, providers): (&Seed, usize),
    vouchers: &[impl AsRef<[u8]>],
    total: &[u8],
) -> bool {
    let sum = (0..providers).try_fold(Checksum::default(), |sum, position| {
        let key = VoucherKeys::new(seed, position).sealing;
        let opened = sealing::open(&key, vouchers.get(position)?.as_ref()).ok()?;
        let checksum: Checksum = try_pod_read_unaligned(&opened).ok()?;
        Some(parameters.add_checksums(sum, checksum.map(u64::from_le)))
    });
    let found = parameters.checksum(&VoucherKeys::new(seed, 0).checksum, total);
    // As hashes, they are compared in constant time.
    let hash = |checksum: Checksum| blake3::hash(bytes_of(&checksum));
    sum.zip(found.ok())
        .is_some_and(|(sum, found)| hash(sum) == hash(found))
}
