//! One run: the input is checked, the two sides connect, and they compute.

use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use veilway_circuits::{Bristol, Circuit};
use veilway_gmw::dealer::Plan;
use veilway_protocols::contacts::{self, Numbers, oprf};
use veilway_protocols::meet::{self, Diary, Meeting};
use veilway_protocols::scalar_product;
use veilway_protocols::session::{Ask, Peer, Role, Source, deal};
use zeroize::Zeroizing;

use super::link::Link;
use super::{RunOptions, Session, triples};
use crate::http::Platform;
use crate::{Error, Result, random};

/// A device's private input, of the kind that the terms ask for.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// Its events.
    Meet(Diary),
    /// Its numbers, in E.164.
    Contacts(Vec<String>),
    /// Its vector.
    Match(Vec<u8>),
    /// The host has a circuit's first input value, and the guest all the others.
    Circuit {
        /// The Bristol Fashion file.
        text: String,
        /// This side's values, each little-endian.
        values: Vec<Vec<u8>>,
    },
}

/// What both sides learn.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Output {
    /// The starts of the common free slots, in Unix seconds.
    Free(Vec<i64>),
    /// The meeting with the least travel, if any is possible.
    Meeting(Option<Meeting>),
    /// The common numbers, in E.164.
    Common(Vec<String>),
    /// The scalar product.
    Product(u64),
    /// A circuit's output values, each little-endian.
    Values(Vec<Vec<u8>>),
}

struct Run<'a, T> {
    platform: &'a Platform<T>,
    session: &'a Session,
    options: &'a RunOptions,
}

pub(super) async fn run<T: Send>(
    platform: &Platform<T>,
    session: &Session,
    input: Input,
    options: &RunOptions,
) -> Result<Output> {
    let run = Run {
        platform,
        session,
        options,
    };
    match (&session.terms().ask, input) {
        (Ask::Meet(terms), Input::Meet(diary)) => run.meet(terms, &diary).await,
        (Ask::Contacts(terms), Input::Contacts(numbers)) => {
            let numbers = Numbers::parse(&numbers, terms).map_err(Error::invalid_input)?;
            let common = run.contacts(terms, &numbers).await?;
            Ok(Output::Common(
                common.iter().map(|number| format!("+{number}")).collect(),
            ))
        }
        (&Ask::Match(terms), Input::Match(vector)) => {
            run.product(terms, &Zeroizing::new(vector)).await
        }
        (Ask::Circuit(digest), Input::Circuit { text, values })
            if Sha256::digest(&text)[..] == *digest =>
        {
            run.bristol(&text, &Zeroizing::new(values)).await
        }
        (Ask::Circuit(_), Input::Circuit { .. }) => Err(Error::InvalidInput(
            "the invitation is for another circuit".into(),
        )),
        _ => Err(Error::InvalidInput(format!(
            "the invitation is for {}",
            session.terms().kind()
        ))),
    }
}

impl<'a, T: Send> Run<'a, T> {
    async fn meet(&self, terms: &meet::MeetingTerms, diary: &Diary) -> Result<Output> {
        let (input, starts) = (
            diary.input(terms).map_err(Error::invalid_input)?,
            terms.starts(),
        );
        let build = terms
            .area
            .map_or(meet::availability as fn(_) -> _, |_| meet::nearest);
        let circuit = build(starts.len());
        let mut link = self.connect_for_circuit(0).await?;
        let outputs = self.evaluate(&mut link, &circuit, &input).await?;
        Ok(match terms.area {
            Some(_) => Output::Meeting(terms.meeting(&outputs)),
            None => Output::Free(
                starts
                    .into_iter()
                    .zip(outputs)
                    .filter_map(|(start, is_free)| is_free.then_some(start))
                    .collect(),
            ),
        })
    }

    async fn contacts(
        &self,
        terms: &contacts::ContactsTerms,
        numbers: &Numbers,
    ) -> Result<Vec<u64>> {
        let (size, seed) = (terms.padded(numbers.0.len()), random());
        let mut link = match terms.by_circuit {
            true => self.connect_for_circuit(size).await?,
            false => self.connect(size).await?,
        };
        let theirs = link.their_size();
        if !terms.allows(theirs) {
            return Err(Error::Aborted(
                "the other side's set is over the limit".into(),
            ));
        }
        if terms.by_circuit {
            let size = size.max(theirs);
            let input = contacts::circuit::input(numbers, size, contacts::BITS, link.role, &seed);
            let circuit = contacts::circuit::sort_compare_shuffle(size, contacts::BITS);
            let outputs = self.evaluate(&mut link, &circuit, &input).await?;
            return Ok(contacts::circuit::common(numbers, &outputs, contacts::BITS));
        }
        let (query, message) = oprf::Query::new(numbers, link.role, size, &seed);
        let answer = oprf::answer(
            numbers,
            link.role,
            size,
            &link.exchange(message).await?,
            theirs,
            &seed,
        )
        .map_err(malformed)?;
        query
            .finish(&link.exchange(answer).await?, theirs)
            .map_err(malformed)
    }

    /// Each side works the product out for itself.
    async fn product(&self, terms: scalar_product::ProductTerms, vector: &[u8]) -> Result<Output> {
        let (query, message) =
            scalar_product::Query::new(terms, vector, &random()).map_err(Error::invalid_input)?;
        let mut link = self.connect(0).await?;
        let answer =
            scalar_product::answer(terms, vector, &link.exchange(message).await?, &random())
                .map_err(malformed)?;
        query
            .finish(&link.exchange(answer).await?)
            .map(Output::Product)
            .map_err(malformed)
    }

    async fn bristol(&self, text: &str, values: &[Vec<u8>]) -> Result<Output> {
        let invalid = |fault| Error::InvalidInput(format!("the circuit cannot be used: {fault}"));
        let Bristol {
            circuit,
            inputs,
            outputs,
        } = Bristol::parse(text).map_err(invalid)?;
        let (hosts, guests) = inputs.split_at(inputs.len().min(1));
        let widths = if self.session.role() == Role::Host {
            hosts
        } else {
            guests
        };
        let bit = |value: &[u8], at: usize| {
            value
                .get(at / 8)
                .is_some_and(|byte| byte >> (at % 8) & 1 == 1)
        };
        let fits =
            |(value, &width): (&Vec<u8>, _)| !(width..8 * value.len()).any(|at| bit(value, at));
        if values.len() != widths.len() || !values.iter().zip(widths).all(fits) {
            return Err(Error::InvalidInput(format!(
                "this side gives values of {widths:?} bits"
            )));
        }
        let input = values
            .iter()
            .zip(widths)
            .flat_map(|(value, &width)| (0..width).map(move |at| bit(value, at)));
        let input = Zeroizing::new(Vec::from_iter(input));
        self.plan(&circuit, input.len())?;

        let mut link = self.connect_for_circuit(0).await?;
        let bits = self.evaluate(&mut link, &circuit, &input).await?;
        let (mut rest, byte) = (&bits[..], |bits: &[bool]| {
            bits.iter().rfold(0, |high, &bit| high << 1 | u8::from(bit))
        });
        let value = |width| {
            rest.split_off(..width)
                .unwrap_or_default()
                .chunks(8)
                .map(byte)
                .collect()
        };
        Ok(Output::Values(outputs.into_iter().map(value).collect()))
    }

    async fn evaluate(
        &self,
        link: &mut Link<'_, T>,
        circuit: &Circuit,
        input: &[bool],
    ) -> Result<Vec<bool>> {
        let (terms, plan) = (self.session.terms(), self.plan(circuit, input.len())?);
        let digest = self.session.invitation.digest(circuit);
        let triples = triples::obtain(link, terms.triples, (plan, digest), self.options).await?;
        let role = link.role;
        veilway_gmw::run(link, role, circuit, triples, input, &random()).await
    }

    fn plan(&self, circuit: &Circuit, own: usize) -> Result<Plan> {
        let mut inputs = [own, circuit.inputs() - own];
        inputs.rotate_left(self.session.role() as usize);
        let authenticated = self.session.terms().triples == Source::Authenticated;
        let plan = Plan {
            authenticated,
            gates: circuit.and_gates(),
            inputs,
        };
        deal::check(&plan)
            .map(|()| plan)
            .map_err(Error::invalid_input)
    }

    async fn connect_for_circuit(&self, size: usize) -> Result<Link<'a, T>> {
        let has_macs = self.session.terms().triples == Source::Authenticated;
        if !(has_macs || self.options.allow_semi_honest || self.session.role() == Role::Host) {
            return Err(Error::InvalidInput("with these triples the host could cheat unnoticed: allow semi-honest runs to accept".into()));
        }
        self.connect(size).await
    }

    async fn connect(&self, size: usize) -> Result<Link<'a, T>> {
        // A second run would escape the pair's quota, and meet the first one's messages.
        if self.session.role() == Role::Host && self.session.has_run.swap(true, Ordering::Relaxed) {
            return Err(Error::InvalidInput(
                "an invitation serves one run: make a new one".into(),
            ));
        }
        Link::connect(self.platform, self.session, size, self.options.wait).await
    }
}

fn malformed(_: veilway_protocols::Error) -> Error {
    veilway_gmw::Error::Malformed.into()
}
