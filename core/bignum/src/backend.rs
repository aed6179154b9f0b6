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

const VARIABLE: &str = "VEILWAY_BIGNUM";

/// Each is valid on every CPU, so that one setting serves a mixed fleet.
const NAMES: [&str; 3] = ["ifma", "avx2", "portable"];

/// `VEILWAY_BIGNUM` is set to something that is no back end's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{VARIABLE} is {value:?}, which names no back end: use one of {}, or unset it for the fastest",
    NAMES.join(", ")
)]
pub struct UnknownBackend {
    value: String,
}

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

    /// The back end that `VEILWAY_BIGNUM` names, in either letter case.
    ///
    /// It is the fastest if the variable is unset or empty, or names one that this CPU lacks. The
    /// first valid value holds for the rest of the process, as [`Residues`](crate::Residues) of
    /// different back ends do not mix.
    pub fn from_environment() -> Result<Self, UnknownBackend> {
        static CHOSEN: OnceLock<Backend> = OnceLock::new();
        if let Some(&backend) = CHOSEN.get() {
            return Ok(backend);
        }
        let value = std::env::var_os(VARIABLE).unwrap_or_default();
        let backend = Self::choose(&value.to_string_lossy(), &Self::available())?;
        Ok(*CHOSEN.get_or_init(|| backend))
    }

    /// [`Self::from_environment`], for arithmetic that has no way to report its error.
    ///
    /// # Panics
    ///
    /// If `VEILWAY_BIGNUM` is mistyped. This cannot happen once [`Self::from_environment`] has
    /// succeeded, so a library calls that when it starts.
    pub fn active() -> Self {
        Self::from_environment().unwrap_or_else(|error| panic!("{error}"))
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

    /// `available` has the fastest first.
    fn choose(value: &str, available: &[Self]) -> Result<Self, UnknownBackend> {
        let name = value.to_ascii_lowercase();
        if !name.is_empty() && !NAMES.contains(&name.as_str()) {
            return Err(UnknownBackend {
                value: value.into(),
            });
        }
        let named = available.iter().find(|backend| backend.name() == name);
        Ok(*named.unwrap_or(&available[0]))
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

    fn chosen(value: &str, available: &[Backend]) -> &'static str {
        Backend::choose(value, available).unwrap().name()
    }

    #[test]
    fn a_name_selects_its_back_end_in_either_case() {
        let available = Backend::available();
        for name in available.iter().map(|backend| backend.name()) {
            assert_eq!(chosen(name, &available), name);
            assert_eq!(chosen(&name.to_uppercase(), &available), name);
        }
    }

    #[test]
    fn no_name_selects_the_fastest() {
        let available = Backend::available();
        assert_eq!(chosen("", &available), available[0].name());
    }

    #[test]
    fn a_back_end_that_the_cpu_lacks_falls_back() {
        for name in ["ifma", "avx2"] {
            assert_eq!(chosen(name, &[Backend::PORTABLE]), "portable");
        }
    }

    #[test]
    fn any_other_value_is_refused_with_the_valid_names() {
        for value in ["portible", "avx", " ifma", "emulated-ifma"] {
            let error = Backend::choose(value, &Backend::available()).unwrap_err();
            let message = error.to_string();
            assert!(message.starts_with(&format!("VEILWAY_BIGNUM is \"{value}\"")));
            assert!(message.contains("ifma, avx2, portable"));
        }
    }
}
