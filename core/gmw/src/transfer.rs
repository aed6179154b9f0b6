//! Triples with no dealer and no MACs, from two random OTs each.
//!
//! A party's a is its choice in one OT, and its b the XOR of its two keys in the other. The chosen
//! key and the sender's first are then shares of one cross term of a·b.

use veilway_ot::{Receiver, Sender};
use zeroize::Zeroizing;

use crate::bits::{self, Words};
use crate::{Error, Peer, Triples};

/// Up to 2^24 triples then take 64 rounds, of 4 MB each way.
const BATCH: usize = 1 << 18;

/// At least `gates` triples, of 2^24 at most. The seed must be secret, and serve this call alone.
pub async fn triples<P: Peer>(
    peer: &mut P,
    gates: usize,
    seed: &[u8; 32],
) -> Result<Triples, P::Error> {
    let derive = |purpose| Zeroizing::new(blake3::derive_key(purpose, seed));
    let sender = Sender::new(&derive("veilway gmw 1 sender"));
    let offer = peer.exchange(sender.offer()).await?;
    let receiver =
        Receiver::new(&derive("veilway gmw 1 receiver"), &offer).map_err(|_| Error::Malformed)?;
    let mut stream =
        Zeroizing::new(blake3::Hasher::new_keyed(&derive("veilway gmw 1 choices")).finalize_xof());

    let total = gates.next_multiple_of(64);
    let mut triples = Triples {
        shares: [(); 3].map(|()| Words::new(Vec::with_capacity(total / 64))),
        macs: None,
    };
    for (round, start) in (0..).zip((0..total).step_by(BATCH)) {
        let count = BATCH.min(total - start);
        let mut drawn = Zeroizing::new(vec![0; count / 8]);
        stream.fill(&mut drawn);
        let a = bits::from_bytes(&drawn, count)?;
        let choices = Zeroizing::new(Vec::from_iter((0..count).map(|at| bits::get(&a, at))));
        let (request, chosen) = receiver.extend(round, &choices);
        let request = peer.exchange(request).await?;
        let offered = sender
            .extend(round, count, &request)
            .map_err(|_| Error::Cheated)?;
        let chosen = bits::pack(chosen.bits());
        let [zeros, ones] = offered.bits().map(bits::pack);
        for at in 0..count / 64 {
            let b = zeros[at] ^ ones[at];
            for (share, word) in
                triples
                    .shares
                    .iter_mut()
                    .zip([a[at], b, a[at] & b ^ chosen[at] ^ zeros[at]])
            {
                share.push(word);
            }
        }
    }
    Ok(triples)
}
