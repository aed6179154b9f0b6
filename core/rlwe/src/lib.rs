//! Additive shares of D·f, to seven bits, for the platform's matrix D and the device's vector f.
//!
//! The ring is Z_q[X]/(X^1024 + 1). D is cut into groups g of rows and blocks l of columns, each a
//! polynomial P_gl, and f into polynomials F_l. The a_l are uniform and public.
//!
//! 1. The platform's *ticket* is h_g = Σ a_l·P_gl + a_0·u_g + noise, for a secret u_g.
//! 2. The device's *query* is b_0 = a_0·s + noise and b_l = a_l·s + noise + Δ·F_l, for a secret s.
//!    Its share comes from h_g·s.
//! 3. The platform's share comes from b_0·u_g + Σ b_l·P_gl. It sends none of that, so a malformed
//!    query needs no proof.
//!
//! Each row's shares add up to about (992 − D·f)/8, modulo 128.
//!
//! A ticket's seed must serve one matrix and one query. Two tickets from one seed reveal the
//! difference of their matrices.
//!
//! ```
//! use veilway_rlwe::{Basis, Matrix};
//!
//! // Real seeds are secret.
//! let matrix = Matrix::new(b"a name", &[vec![15, 0], vec![0, 15]]).unwrap();
//! let basis = Basis::new(b"a name", matrix.plan());
//! let (query, ours) = basis.query(&[2; 32], &matrix.ticket(&[1; 32]), &[15, 1])?;
//! let theirs = matrix.answer(&[1; 32], &query)?;
//! assert!(((ours[0] + theirs[0]) % 128).abs_diff(96) <= 2); // (992 − 225)/8
//! # Ok::<(), veilway_rlwe::WrongLength>(())
//! ```

mod backend;
mod basis;
mod lanes;
mod matrix;
#[cfg(any(test, feature = "model"))]
pub mod model;
mod plan;
mod platform;
mod ring;
mod rounding;
mod sampling;
#[cfg(test)]
mod tests;
mod transform;

pub use backend::Backend;
pub use basis::Basis;
pub use matrix::Matrix;
pub use plan::{MAX_ROWS, Plan};
pub use rounding::WrongLength;

/// The bits of a share.
pub const SHARE_BITS: usize = 7;

/// What the product is taken from. A product of 0 to 960 then stays clear of both ends of 1,024.
pub const MINUEND: i32 = 992;

const DEGREE: usize = 1024;
const MODULUS: i32 = 2_056_193;

/// Δ, which is about a 1,024th of the modulus.
const SCALE: i32 = 2_008;

const TICKET_BITS: usize = 13;
const QUERY_BITS: usize = 18;

type Seed = [u8; 32];
