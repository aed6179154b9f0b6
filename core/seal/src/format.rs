//! SEAL's serialisation, without compression. Reading accepts only what the parameters fix: every
//! length is known beforehand, and every residue must be reduced.

use crate::sampling::{PublicSeed, expand};
use crate::{Error, Parameters, Polynomial, Result, Scheme};

const MAGIC: [u8; 4] = [0x5e, 0xa1, 0x10, 0x04];
const HEADER_BYTES: usize = 16;
const LATEST_MINOR: u8 = 4;
const SHAKE256: u8 = 2;

/// What bytes should hold.
#[derive(Clone, Copy, Debug)]
pub enum Object {
    /// A public key, seeded or not.
    PublicKey,
    /// A relinearisation key, seeded or not.
    RelinearisationKey,
    /// A ciphertext as encryption or addition leaves it.
    Fresh,
    /// A ciphertext switched down to one prime.
    Result,
}

/// A ciphertext or a public key as it is stored. Its polynomials are in the form that it is.
pub(crate) struct Stored {
    pub first: Polynomial,
    pub second: Second,
    pub scale: f64,
    pub correction: u64,
}

pub(crate) enum Second {
    Whole(Polynomial),
    Seeded(PublicSeed),
}

impl Stored {
    pub fn polynomials(self, parameters: &Parameters) -> [Polynomial; 2] {
        match self.second {
            Second::Whole(second) => [self.first, second],
            Second::Seeded(seed) => [self.first, expand(parameters, &seed)],
        }
    }
}

impl Parameters {
    /// Whether `bytes` are exactly such an object, and so safe to hand to SEAL.
    pub fn check(&self, object: Object, bytes: &[u8]) -> Result<()> {
        if !matches!(object, Object::RelinearisationKey) {
            return self.read(object, bytes).map(drop);
        }
        let read = || {
            let mut outer = Reader(bytes);
            let mut reader = outer.boxed()?;
            reader.expect(&self.relinearisation_head())?;
            for _ in 1..self.primes.len() {
                self.read_stored(Object::PublicKey, &mut reader)?;
            }
            (self.primes.len() > 1)
                .then_some(())
                .and(reader.end())
                .and(outer.end())
        };
        read().ok_or(Error("relinearisation key"))
    }

    pub(crate) fn read(&self, object: Object, bytes: &[u8]) -> Result<Stored> {
        let mut reader = Reader(bytes);
        let stored = self
            .read_stored(object, &mut reader)
            .filter(|_| reader.0.is_empty());
        stored.ok_or(Error(if matches!(object, Object::PublicKey) {
            "public key"
        } else {
            "ciphertext"
        }))
    }

    pub(crate) fn write(&self, stored: &Stored, is_key: bool) -> Vec<u8> {
        let mut bytes = self.head(stored.first.len() / self.degree, is_key);
        bytes.extend(words(&[stored.scale.to_bits(), stored.correction]));
        match &stored.second {
            Second::Whole(second) => bytes.extend(array(&[&stored.first, second])),
            Second::Seeded(seed) => {
                bytes.extend(array(&[&stored.first]));
                bytes.extend(boxed(&[&[SHAKE256], seed]));
            }
        }
        boxed(&[&bytes])
    }

    pub(crate) fn write_relinearisation_key(&self, parts: &[Stored]) -> Vec<u8> {
        let parts = Vec::from_iter(parts.iter().flat_map(|part| self.write(part, true)));
        boxed(&[&self.relinearisation_head(), &parts])
    }

    pub(crate) fn write_secret_key(&self, secret: &Polynomial) -> Vec<u8> {
        boxed(&[
            &self.secret_head(),
            &zeroize::Zeroizing::new(array(&[secret])),
        ])
    }

    pub(crate) fn read_secret_key(&self, bytes: &[u8]) -> Result<Polynomial> {
        let read = || {
            let mut outer = Reader(bytes);
            let mut reader = outer.boxed()?;
            reader.expect(&self.secret_head())?;
            let secret = self.read_array(&mut reader, self.primes.len())?.pop()?;
            reader.end().and(outer.end()).map(|()| secret)
        };
        read().ok_or(Error("secret key"))
    }

    fn read_stored(&self, object: Object, outer: &mut Reader) -> Option<Stored> {
        let (primes, is_key) = match object {
            Object::Fresh => (self.fresh_primes(), false),
            Object::Result => (1, false),
            _ => (self.primes.len(), true),
        };
        let mut reader = outer.boxed()?;
        reader.expect(&self.head(primes, is_key))?;
        let (scale, correction) = (f64::from_bits(reader.word()?), reader.word()?);
        let expected = match object {
            Object::Result => self.result_factors(),
            Object::Fresh => (self.scale, 1),
            _ => (1.0, 1),
        };
        let is_sound = (scale, correction) == expected;
        let mut polynomials = self.read_array(&mut reader, primes)?;
        let second = match polynomials.len() {
            // With a second half of zeros nothing is hidden, and SEAL refuses to go on.
            2 => Second::Whole(
                polynomials
                    .pop()
                    .filter(|half| half.iter().any(|&word| word != 0))?,
            ),
            _ if is_key => {
                let mut seed = reader.boxed()?;
                seed.expect(&[SHAKE256])?;
                Second::Seeded(seed.0.try_into().ok()?)
            }
            _ => return None,
        };
        let first = polynomials.pop()?;
        reader.end().filter(|()| is_sound).map(|()| Stored {
            first,
            second,
            scale,
            correction,
        })
    }

    /// One polynomial or two.
    fn read_array(&self, outer: &mut Reader, primes: usize) -> Option<Vec<Polynomial>> {
        let mut reader = outer.boxed()?;
        let (count, size) = (reader.word()?, 8 * primes * self.degree);
        if ![size, 2 * size].contains(&reader.0.len()) || count != reader.0.len() as u64 / 8 {
            return None;
        }
        let polynomial = |bytes: &[u8]| {
            let words = Polynomial::new(
                bytes
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&word| u64::from_le_bytes(word))
                    .collect(),
            );
            let is_reduced =
                |(residue, &prime): (&[u64], _)| residue.iter().all(|&word| word < prime);
            words
                .chunks(self.degree)
                .zip(self.primes)
                .all(is_reduced)
                .then_some(words)
        };
        reader.0.chunks(size).map(polynomial).collect()
    }

    fn head(&self, primes: usize, is_key: bool) -> Vec<u8> {
        let is_ntt = is_key || self.scheme != Scheme::Bfv;
        let sizes = words(&[2, self.degree as u64, primes as u64]);
        [&self.id(primes)[..], &[is_ntt.into()], &sizes].concat()
    }

    fn relinearisation_head(&self) -> Vec<u8> {
        [
            &self.id(self.primes.len())[..],
            &words(&[1, self.primes.len() as u64 - 1]),
        ]
        .concat()
    }

    fn secret_head(&self) -> Vec<u8> {
        let count = (self.degree * self.primes.len()) as u64;
        [
            &self.id(self.primes.len())[..],
            &words(&[count, 1f64.to_bits()]),
        ]
        .concat()
    }
}

fn words(values: &[u64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

fn array(polynomials: &[&Polynomial]) -> Vec<u8> {
    let count = polynomials
        .iter()
        .map(|polynomial| polynomial.len() as u64)
        .sum();
    let mut content = zeroize::Zeroizing::new(Vec::with_capacity(8 * (count as usize + 1)));
    for word in [&count]
        .into_iter()
        .chain(polynomials.iter().flat_map(|words| words.iter()))
    {
        content.extend_from_slice(&u64::to_le_bytes(*word));
    }
    boxed(&[&content])
}

fn boxed(parts: &[&[u8]]) -> Vec<u8> {
    let length = HEADER_BYTES + parts.iter().map(|part| part.len()).sum::<usize>();
    [
        &[&MAGIC, &[0; 4][..], &(length as u64).to_le_bytes()],
        parts,
    ]
    .concat()
    .concat()
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn expect(&mut self, bytes: &[u8]) -> Option<()> {
        self.0.strip_prefix(bytes).map(|rest| self.0 = rest)
    }

    fn word(&mut self) -> Option<u64> {
        Some(u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?))
    }

    /// The content of the next box.
    fn boxed(&mut self) -> Option<Reader<'a>> {
        self.expect(&MAGIC)?;
        self.0
            .split_off_first()
            .filter(|&&minor| minor <= LATEST_MINOR)?;
        self.expect(&[0; 3])?;
        let length = usize::try_from(self.word()?)
            .ok()?
            .checked_sub(HEADER_BYTES)?;
        self.0.split_off(..length).map(Reader)
    }

    fn end(&self) -> Option<()> {
        self.0.is_empty().then_some(())
    }
}
