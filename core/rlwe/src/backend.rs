//! Which instructions the arithmetic runs on.

use std::sync::LazyLock;

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use crate::platform::Vector;

/// A set of instructions that this CPU has. Each gives the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Backend(pub(crate) Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Portable,
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    Vector(Vector),
}

impl Backend {
    pub(crate) const PORTABLE: Self = Self(Kind::Portable);

    /// The fastest, unless `VEILWAY_BIGNUM` asks for portable code.
    pub fn active() -> Self {
        static ACTIVE: LazyLock<Backend> =
            LazyLock::new(|| match std::env::var("VEILWAY_BIGNUM") {
                Ok(name) if name.trim().eq_ignore_ascii_case("portable") => Backend::PORTABLE,
                _ => Backend::fastest(),
            });
        *ACTIVE
    }

    pub(crate) fn fastest() -> Self {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        if let Some(vector) = Vector::detect() {
            return Self(Kind::Vector(vector));
        }
        Self::PORTABLE
    }

    /// `avx2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Kind::Portable => "portable",
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            Kind::Vector(_) => Vector::NAME,
        }
    }
}

/// Compiles `$work` once for each back end, and runs the one for `$backend`.
macro_rules! with_lanes {
    ($backend:expr, |$lanes:ident| $work:expr) => {
        match $backend.0 {
            $crate::backend::Kind::Portable => {
                let $lanes = $crate::lanes::Portable;
                $crate::lanes::Lanes::enter($lanes, || $work)
            }
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            $crate::backend::Kind::Vector($lanes) => $crate::lanes::Lanes::enter(
                $lanes,
                #[inline(always)]
                || $work,
            ),
        }
    };
}

pub(crate) use with_lanes;
