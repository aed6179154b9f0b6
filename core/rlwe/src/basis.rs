//! The public polynomials, and the device's side.

use zeroize::Zeroizing;

use crate::ring::{Reflected, Spectrum, Unrolled};
use crate::rounding::{pack, unpack};
use crate::{
    Backend, Plan, QUERY_BITS, SCALE, SHARE_BITS, Seed, TICKET_BITS, WrongLength, sampling,
};

/// The a_l of one matrix.
pub struct Basis {
    pub(crate) backend: Backend,
    pub(crate) plan: Plan,
    /// a_0, and then one for each block.
    pub(crate) uniform: Vec<Spectrum>,
}

impl Basis {
    /// Hashes the matrix's `name`, which must not follow from its entries.
    pub fn new(name: &[u8], plan: Plan) -> Self {
        Self::on(Backend::active(), name, plan)
    }

    pub(crate) fn on(backend: Backend, name: &[u8], plan: Plan) -> Self {
        let seed = blake3::derive_key("veilway rlwe v1 basis", name);
        let uniform = (0..=plan.blocks()).map(|index| sampling::uniform(&seed, index));
        Self {
            backend,
            plan,
            uniform: uniform.collect(),
        }
    }

    /// The query for `vector`, and the device's share of each row. The work and the query's length
    /// are the same for every vector. The seed must be secret, and serve one query.
    ///
    /// # Panics
    /// If there is not one value per column.
    pub fn query(
        &self,
        seed: &Seed,
        ticket: &[u8],
        vector: &[u8],
    ) -> Result<(Vec<u8>, Zeroizing<Vec<u8>>), WrongLength> {
        let (backend, plan) = (self.backend, self.plan);
        assert_eq!(vector.len(), plan.columns, "one value per column");
        let secret = sampling::secret(seed, 0);

        let (reflected, mut sums) = (Reflected::of(&secret), Zeroizing::new(vec![0; plan.rows]));
        let groups = unpack::<TICKET_BITS>(ticket, plan.groups())?;
        for (group, sums) in groups.zip(sums.chunks_mut(plan.group_rows)) {
            Unrolled::of(&group).add_product(backend, &reflected, sums);
        }
        let top_bits = |sum: &i64| (sum >> (TICKET_BITS - SHARE_BITS)) as u8 % (1 << SHARE_BITS);
        let share = Zeroizing::new(sums.iter().map(top_bits).collect());

        let (spectrum, mut query) = (
            Spectrum::of(backend, &secret),
            Vec::with_capacity(plan.query_bytes()),
        );
        let blocks = std::iter::once(&[][..]).chain(vector.chunks(plan.block_columns()));
        for (index, (uniform, block)) in self.uniform.iter().zip(blocks).enumerate() {
            let mut sample = uniform.times(backend, &spectrum);
            sampling::add_noise(backend, seed, index, &mut sample);
            for (coefficient, &value) in sample.iter_mut().step_by(plan.group_rows).zip(block) {
                *coefficient += SCALE * i32::from(value);
            }
            pack::<QUERY_BITS>(&sample, &mut query);
        }
        Ok((query, share))
    }
}
