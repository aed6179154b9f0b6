//! The evaluation: inputs, a round for each layer, the check of MACs, and outputs.

use veilway_circuits::{AndGate, Circuit, Operand};
use zeroize::Zeroizing;

use crate::bits::{self, Words, get, times};
use crate::{Error, Peer, Role, Triples};

/// Evaluates `circuit`, whose inputs are the host's and then the guest's. Both get the outputs.
///
/// The seed must be secret.
///
/// # Panics
/// Unless the triples were made for this circuit and this number of inputs.
pub async fn run<P: Peer>(
    peer: &mut P,
    role: Role,
    circuit: &Circuit,
    triples: Triples,
    input: &[bool],
    seed: &[u8; 32],
) -> Result<Vec<bool>, P::Error> {
    let mut party = Party::new(role, circuit, triples);
    party.share_inputs(peer, circuit, input).await?;
    for layer in circuit.layers() {
        for gate in layer.xors {
            let [left, right, out] =
                [gate.left, gate.right, gate.out].map(|register| register as usize);
            party.bits[out] = party.bits[left] ^ party.bits[right];
            if party.triples.macs.is_some() {
                party.macs[out] = party.macs[left] ^ party.macs[right];
            }
        }
        if !layer.ands.is_empty() {
            party.multiply(peer, layer.ands).await?;
        }
    }
    party.check(peer, seed).await?;

    let outputs = circuit.output_operands();
    let [values] = open(
        peer,
        [bits::pack(outputs.iter().map(|&output| party.bit(output)))],
        outputs.len(),
    )
    .await?;
    if party.triples.macs.is_some() {
        let macs = outputs
            .iter()
            .enumerate()
            .map(|(at, &output)| party.mac(output) ^ times(get(&values, at), party.key()));
        let residues = Words::new(macs.map(u64::to_le).collect());
        party.residues.update(bytemuck::cast_slice(&residues));
    }
    party.check(peer, seed).await?;
    Ok((0..outputs.len()).map(|at| get(&values, at)).collect())
}

struct Party {
    role: Role,
    /// Its share of each register, and of that register's MAC if there are MACs.
    bits: Zeroizing<Vec<bool>>,
    macs: Words,
    triples: Triples,
    spent: usize,
    /// For each opened bit, its MAC less the bit times the key. Honest parties have the same.
    residues: Zeroizing<blake3::Hasher>,
}

impl Party {
    fn new(role: Role, circuit: &Circuit, triples: Triples) -> Self {
        let has_macs = triples.macs.is_some();
        Self {
            role,
            bits: vec![false; circuit.registers()].into(),
            macs: vec![0; if has_macs { circuit.registers() } else { 0 }].into(),
            triples,
            spent: 0,
            residues: blake3::Hasher::new().into(),
        }
    }

    /// Without MACs, an input is its owner's share, and triples hide it from there on.
    async fn share_inputs<P: Peer>(
        &mut self,
        peer: &mut P,
        circuit: &Circuit,
        input: &[bool],
    ) -> Result<(), P::Error> {
        let others = circuit.inputs() - input.len();
        let (own_start, other_start) = if self.role == Role::Host {
            (0, input.len())
        } else {
            (others, 0)
        };
        let Some(macs) = &self.triples.macs else {
            self.bits[1 + own_start..][..input.len()].copy_from_slice(input);
            return Ok(());
        };
        let own = bits::pack(
            input
                .iter()
                .enumerate()
                .map(|(at, bit)| bit ^ get(&macs.own_masks, at)),
        );
        let theirs = peer
            .exchange(bits::to_bytes(&own, input.len()).collect())
            .await?;
        let theirs = bits::from_bytes(&theirs, others)?;
        for (start, count, masked) in [
            (own_start, input.len(), &own),
            (other_start, others, &theirs),
        ] {
            for at in 0..count {
                self.bits[1 + start + at] = get(masked, at) & (self.role == Role::Host);
                self.macs[1 + start + at] =
                    macs.masks[start + at] ^ times(get(masked, at), *macs.key);
            }
        }
        for at in 0..input.len() {
            self.bits[1 + own_start + at] ^= get(&macs.own_masks, at);
        }
        Ok(())
    }

    /// Opens d = x + a and e = y + b. Then x·y = c + d·b + e·a + d·e, 64 gates at a time.
    async fn multiply<P: Peer>(&mut self, peer: &mut P, gates: &[AndGate]) -> Result<(), P::Error> {
        let [a, b, c] = (self.triples.shares.each_ref())
            .map(|share| bits::slice(share, self.spent, gates.len()));
        let mut masked = [
            bits::pack(gates.iter().map(|gate| self.bit(gate.left))),
            bits::pack(gates.iter().map(|gate| self.bit(gate.right))),
        ];
        for at in 0..a.len() {
            masked[0][at] ^= a[at];
            masked[1][at] ^= b[at];
        }
        let [d, e] = open(peer, masked, gates.len()).await?;
        let is_host = self.role == Role::Host;
        let product =
            |at: usize| c[at] ^ d[at] & b[at] ^ e[at] & a[at] ^ times(is_host, d[at] & e[at]);
        let products = Words::new((0..a.len()).map(product).collect());

        if let Some(macs) = &self.triples.macs {
            let (key, triples) = (*macs.key, macs.triples[3 * self.spent..].as_chunks().0);
            let mut residues = Words::new(Vec::with_capacity(2 * gates.len()));
            for (at, (gate, &[a, b, c])) in gates.iter().zip(triples).enumerate() {
                let (d, e) = (get(&d, at), get(&e, at));
                residues.push((self.mac(gate.left) ^ a ^ times(d, key)).to_le());
                residues.push((self.mac(gate.right) ^ b ^ times(e, key)).to_le());
                self.macs[gate.out as usize] = c ^ times(d, b) ^ times(e, a) ^ times(d & e, key);
            }
            self.residues.update(bytemuck::cast_slice(&residues));
        }
        for (at, gate) in gates.iter().enumerate() {
            self.bits[gate.out as usize] = get(&products, at);
        }
        self.spent += gates.len();
        Ok(())
    }

    /// Compares the residues. Each commits first, so that a cheat has one guess at the key.
    async fn check<P: Peer>(&mut self, peer: &mut P, seed: &[u8; 32]) -> Result<(), P::Error> {
        if self.triples.macs.is_none() {
            return Ok(());
        }
        let digest = self.residues.update(b"check").finalize();
        let nonce = blake3::keyed_hash(seed, digest.as_bytes());
        let commit = |role: Role, nonce: &[u8]| {
            let mut hasher = blake3::Hasher::new_keyed(digest.as_bytes());
            hasher.update(&[role as u8]).update(nonce).finalize()
        };
        let commitment = peer
            .exchange(commit(self.role, nonce.as_bytes()).as_bytes().to_vec())
            .await?;
        let their_nonce = peer.exchange(nonce.as_bytes().to_vec()).await?;
        if commit(self.role.other(), &their_nonce) != commitment[..] {
            return Err(Error::Cheated.into());
        }
        Ok(())
    }

    fn bit(&self, operand: Operand) -> bool {
        self.bits[operand.register()] ^ (operand.is_inverted() && self.role == Role::Host)
    }

    fn mac(&self, operand: Operand) -> u64 {
        self.macs[operand.register()] ^ times(operand.is_inverted(), self.key())
    }

    fn key(&self) -> u64 {
        self.triples.macs.as_ref().map_or(0, |macs| *macs.key)
    }
}

/// Adds the peer's shares to each of these, in one message.
async fn open<P: Peer, const N: usize>(
    peer: &mut P,
    mut shares: [Words; N],
    count: usize,
) -> Result<[Words; N], P::Error> {
    let message = Vec::from_iter(shares.iter().flat_map(|share| bits::to_bytes(share, count)));
    let (length, theirs) = (message.len(), peer.exchange(message).await?);
    if theirs.len() != length {
        return Err(Error::Malformed.into());
    }
    for (share, theirs) in shares
        .iter_mut()
        .zip(theirs.chunks(count.div_ceil(8).max(1)))
    {
        share
            .iter_mut()
            .zip(bits::from_bytes(theirs, count)?.iter())
            .for_each(|(own, other)| *own ^= other);
    }
    Ok(shares)
}
