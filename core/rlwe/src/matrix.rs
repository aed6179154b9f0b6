//! The platform's side.

use zeroize::Zeroizing;

use crate::ring::{Polynomial, Reflected, Spectrum, Unrolled};
use crate::rounding::{pack, scale_back, unpack};
use crate::{
    Backend, Basis, DEGREE, MINUEND, MODULUS, Plan, QUERY_BITS, SCALE, SHARE_BITS, Seed,
    TICKET_BITS, WrongLength, sampling,
};

/// A matrix, ready to issue tickets and answer queries.
pub struct Matrix {
    basis: Basis,
    groups: Vec<Group>,
}

struct Group {
    /// P_gl for each block l.
    blocks: Vec<Reflected>,
    /// H_g = Σ a_l·P_gl, which is as secret as the matrix.
    hint: Polynomial,
}

impl Matrix {
    /// Takes rows of one length, and gives nothing if they have no [`Plan::best`]. The device makes
    /// its [`Basis`] from the same `name`.
    pub fn new(name: &[u8], entries: &[Vec<u8>]) -> Option<Self> {
        Self::on(Backend::active(), name, entries)
    }

    pub(crate) fn on(backend: Backend, name: &[u8], entries: &[Vec<u8>]) -> Option<Self> {
        let basis = Basis::on(backend, name, Plan::best(entries)?);
        let groups = entries.chunks(basis.plan.group_rows);
        let groups = groups.map(|rows| Group::new(&basis, rows)).collect();
        Some(Self { basis, groups })
    }

    /// What the device must know of the matrix.
    pub fn plan(&self) -> Plan {
        self.basis.plan
    }

    /// About what it takes in memory.
    pub fn memory_bytes(&self) -> usize {
        let (groups, blocks) = (self.groups.len(), self.basis.uniform.len());
        groups * blocks * size_of::<Reflected>() + (groups + blocks) * size_of::<Polynomial>()
    }

    /// The ticket that a secret seed stands for.
    pub fn ticket(&self, seed: &Seed) -> Vec<u8> {
        let (backend, mut ticket) = (
            self.basis.backend,
            Vec::with_capacity(self.plan().ticket_bytes()),
        );
        for (index, group) in self.groups.iter().enumerate() {
            let secret = Spectrum::of(backend, &sampling::secret(seed, index));
            let mut sample = self.basis.uniform[0].times(backend, &secret);
            sampling::add_noise(backend, seed, index, &mut sample);
            for (coefficient, hint) in sample.iter_mut().zip(group.hint.iter()) {
                *coefficient += hint;
            }
            pack::<TICKET_BITS>(&sample, &mut ticket);
        }
        ticket
    }

    /// The platform's share of each row, for a query on the ticket of `seed`.
    pub fn answer(&self, seed: &Seed, query: &[u8]) -> Result<Zeroizing<Vec<u8>>, WrongLength> {
        let (backend, plan) = (self.basis.backend, self.plan());
        let mut sums = Zeroizing::new(vec![0; plan.rows]);
        for (index, sample) in unpack::<QUERY_BITS>(query, 1 + plan.blocks())?.enumerate() {
            let sample = Unrolled::of(&scale_back::<QUERY_BITS>(sample));
            let groups = self.groups.iter().zip(sums.chunks_mut(plan.group_rows));
            for (number, (group, sums)) in groups.enumerate() {
                let small = match index.checked_sub(1) {
                    Some(block) => &group.blocks[block],
                    None => &Reflected::of(&sampling::secret(seed, number)),
                };
                sample.add_product(backend, small, sums);
            }
        }
        Ok(Zeroizing::new(sums.iter().map(|&sum| share(sum)).collect()))
    }
}

/// Both sides round down, which the 1 makes up for.
fn share(sum: i64) -> u8 {
    // A multiple of q above any sum keeps the remainder unsigned, and so free of branches.
    const LIFT: i64 = (MODULUS as i64) << 36;
    let remainder = (LIFT + i64::from(MINUEND * SCALE) - sum) as u64 % MODULUS as u64;
    ((remainder << SHARE_BITS) / MODULUS as u64 + 1) as u8 % (1 << SHARE_BITS)
}

impl Group {
    fn new(basis: &Basis, rows: &[Vec<u8>]) -> Self {
        let (mut blocks, mut hint) = (Vec::new(), Zeroizing::new([0; DEGREE]));
        for (index, uniform) in basis.uniform[1..].iter().enumerate() {
            let block = block(basis.plan, rows, index);
            let product = uniform.times(basis.backend, &Spectrum::of(basis.backend, &block));
            for (sum, term) in hint.iter_mut().zip(product.iter()) {
                *sum = ((*sum + term + MODULUS) as u32 % MODULUS as u32) as i32;
            }
            blocks.push(Reflected::of(&block));
        }
        Self { blocks, hint }
    }
}

/// P_gl = Σ D[r][j]·X^(r − j·e), with r and j counted inside the group and the block.
fn block(plan: Plan, rows: &[Vec<u8>], index: usize) -> Polynomial {
    let (mut coefficients, width) = (Zeroizing::new([0; DEGREE]), plan.block_columns());
    for (r, row) in rows.iter().enumerate() {
        let entries = &row[index * width..];
        coefficients[r] = entries[0].into();
        for (j, &entry) in entries.iter().enumerate().take(width).skip(1) {
            coefficients[DEGREE + r - j * plan.group_rows] = -i32::from(entry);
        }
    }
    coefficients
}
