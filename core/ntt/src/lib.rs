//! Polynomials modulo X^n + 1 and a word-sized prime, multiplied in constant time.

#![allow(missing_docs, reason = "the operations are those of any modulus")]

mod modulus;
mod noise;
mod transform;

pub use modulus::{Factor, Modulus};
pub use noise::{binomial, ternary};
pub use transform::{Ntt, reverse};
