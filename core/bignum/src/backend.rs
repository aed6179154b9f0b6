//! The choice of instructions.

use std::fmt;
use std::sync::OnceLock;

use crypto_bigint::BoxedUint;

use crate::engine::{Engine, Form};
use crate::lanes::{EmulatedIfma, Portable};
#[cfg(target_arch = "x86_64")]
use crate::platform::{Avx2, Ifma};
use crate::ring::Ring;

const IFMA_TILE: usize = 5;

/// A set of instructions that this CPU is known to have.
#[derive(Clone, Copy)]
pub struct Backend(Kind);

#[derive(Clone, Copy)]
enum Kind {
    Portable,
    EmulatedIfma,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "x86_64")]
    Ifma(Ifma),
}

impl Backend {
    /// Plain integer arithmetic: available everywhere, and the fastest for a batch of one.
    pub const PORTABLE: Self = Self(Kind::Portable);

    /// The IFMA algorithm on software lanes. It is slow, and meant for tests.
    pub const EMULATED_IFMA: Self = Self(Kind::EmulatedIfma);

    /// The back end that `VEILWAY_BIGNUM` names, if this CPU has it, or else the fastest.
    ///
    /// The variable is read once.
    pub fn active() -> Self {
        static ACTIVE: OnceLock<Backend> = OnceLock::new();
        *ACTIVE.get_or_init(|| Self::choose(&std::env::var("VEILWAY_BIGNUM").unwrap_or_default()))
    }

    /// The back ends that this CPU has, fastest first.
    pub fn available() -> Vec<Self> {
        let kinds = [
            #[cfg(target_arch = "x86_64")]
            Ifma::detect().map(Kind::Ifma),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Kind::Avx2),
            Some(Kind::Portable),
        ];
        kinds.into_iter().flatten().map(Self).collect()
    }

    /// `portable`, `avx2`, `ifma` or `emulated-ifma`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Kind::Portable => "portable",
            Kind::EmulatedIfma => "emulated-ifma",
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Kind::Ifma(_) => "ifma",
        }
    }

    fn choose(name: &str) -> Self {
        let available = Self::available();
        let named = available
            .iter()
            .find(|backend| backend.name().eq_ignore_ascii_case(name));
        *named.unwrap_or(&available[0])
    }

    /// Each tile is the largest whose accumulators and operands fit the back end's registers.
    pub(crate) fn engine(self, root: &BoxedUint, form: Form) -> Box<dyn Engine> {
        match self.0 {
            Kind::Portable => Box::new(Ring::<_, 2>::new(Portable, root, form)),
            Kind::EmulatedIfma => Box::new(Ring::<_, IFMA_TILE>::new(EmulatedIfma, root, form)),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2(lanes) => Box::new(Ring::<_, 5>::new(lanes, root, form)),
            #[cfg(target_arch = "x86_64")]
            Kind::Ifma(lanes) => Box::new(Ring::<_, IFMA_TILE>::new(lanes, root, form)),
        }
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_selects_its_back_end_and_anything_else_the_fastest() {
        let available = Backend::available();
        for backend in &available {
            assert_eq!(Backend::choose(backend.name()).name(), backend.name());
        }
        for name in ["", "ifma", "emulated-ifma", "quantum"] {
            assert_eq!(Backend::choose(name).name(), available[0].name());
        }
    }
}
