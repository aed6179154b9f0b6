//! One run: the input is checked, the two sides connect, and they compute.

use std::sync::atomic::Ordering;

use sha2::{Digest, Sha256};
use veilway_circuits::{Bristol, Circuit};
use veilway_gmw::dealer::Plan;
use veilway_protocols::contacts::{self, Numbers, oprf};
use veilway_protocols::meet::{self, Diary, Event, Meeting, MeetingTerms, Place};
use veilway_protocols::scalar_product;
use veilway_protocols::session::{Ask, Peer, Role, SessionTerms, Source, deal};
use zeroize::Zeroizing;

use super::link::{Link, malformed};
use super::{RunOptions, Session, triples};
use crate::http::Platform;
use crate::numbers::Spellings;
use crate::{Error, Result, random};

pub(super) struct Run {
    pub platform: Platform,
    pub session: Session,
    pub options: RunOptions,
}

impl Run {
    pub async fn free_slots(&self, events: Vec<Event>) -> Result<Vec<i64>> {
        let Ask::Meet(terms @ MeetingTerms { area: None, .. }) = &self.terms().ask else {
            return Err(self.other_kind());
        };
        let diary = Diary { events, home: None };
        let outputs = self.meet(terms, &diary, meet::availability).await?;
        let slots = terms.starts().into_iter().zip(outputs);
        Ok(slots
            .filter_map(|(start, is_free)| is_free.then_some(start))
            .collect())
    }

    pub async fn nearest_meeting(
        &self,
        events: Vec<Event>,
        home: Place,
    ) -> Result<Option<Meeting>> {
        let Ask::Meet(terms @ MeetingTerms { area: Some(_), .. }) = &self.terms().ask else {
            return Err(self.other_kind());
        };
        let home = Some(home);
        let diary = Diary { events, home };
        Ok(terms.meeting(&self.meet(terms, &diary, meet::nearest).await?))
    }

    pub async fn common_numbers(&self, numbers: &[String]) -> Result<Vec<String>> {
        let Ask::Contacts(terms) = &self.terms().ask else {
            return Err(self.other_kind());
        };
        let given = Numbers::parse(numbers, terms).map_err(Error::invalid_input)?;
        let spellings = Spellings::new(given);
        let common = self.contacts(terms, &spellings.offered(terms)).await?;
        Ok(spellings.found(&common))
    }

    /// Each side works the product out for itself.
    pub async fn product(&self, vector: &[u8]) -> Result<u64> {
        let Ask::Match(terms) = self.terms().ask else {
            return Err(self.other_kind());
        };
        let (query, message) =
            scalar_product::Query::new(terms, vector, &random()).map_err(Error::invalid_input)?;
        let mut link = self.connect(0, false).await?;
        let answer =
            scalar_product::answer(terms, vector, &link.exchange(message).await?, &random())
                .map_err(malformed)?;
        query
            .finish(&link.exchange(answer).await?)
            .map_err(malformed)
    }

    pub async fn outputs(&self, text: &str, values: &[Vec<u8>]) -> Result<Vec<Vec<u8>>> {
        match self.terms().ask {
            Ask::Circuit(digest) if Sha256::digest(text)[..] == digest => {
                self.bristol(text, values).await
            }
            Ask::Circuit(_) => Err(Error::InvalidInput(
                "the invitation is for another circuit".into(),
            )),
            _ => Err(self.other_kind()),
        }
    }

    fn terms(&self) -> &SessionTerms {
        &self.session.invitation.terms
    }

    fn other_kind(&self) -> Error {
        let kind = match &self.terms().ask {
            Ask::Meet(terms) if terms.area.is_some() => "the nearest meeting",
            Ask::Meet(_) => "free slots",
            _ => self.terms().kind(),
        };
        Error::InvalidInput(format!("the invitation is for {kind}"))
    }

    /// `build` makes the circuit for a number of slots.
    async fn meet(
        &self,
        terms: &MeetingTerms,
        diary: &Diary,
        build: fn(usize) -> Circuit,
    ) -> Result<Vec<bool>> {
        let input = diary.input(terms).map_err(Error::invalid_input)?;
        let circuit = build(terms.starts().len());
        let mut link = self.connect_for_circuit(0).await?;
        self.evaluate(&mut link, &circuit, &input).await
    }

    async fn contacts(
        &self,
        terms: &contacts::ContactsTerms,
        numbers: &Numbers,
    ) -> Result<Vec<u64>> {
        let (size, seed) = (terms.padded(numbers.0.len()), random());
        let mut link = match terms.by_circuit {
            true => self.connect_for_circuit(size).await?,
            false => self.connect(size, false).await?,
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

    async fn bristol(&self, text: &str, values: &[Vec<u8>]) -> Result<Vec<Vec<u8>>> {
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
        Ok(outputs.into_iter().map(value).collect())
    }

    async fn evaluate(
        &self,
        link: &mut Link<'_>,
        circuit: &Circuit,
        input: &[bool],
    ) -> Result<Vec<bool>> {
        let (terms, plan) = (self.terms(), self.plan(circuit, input.len())?);
        let digest = self.session.invitation.digest(circuit);
        let triples = triples::obtain(link, terms.triples, (plan, digest), &self.options).await?;
        let role = link.role;
        veilway_gmw::run(link, role, circuit, triples, input, &random()).await
    }

    fn plan(&self, circuit: &Circuit, own: usize) -> Result<Plan> {
        let mut inputs = [own, circuit.inputs() - own];
        inputs.rotate_left(self.session.role() as usize);
        let authenticated = self.terms().triples == Source::Authenticated;
        let plan = Plan {
            authenticated,
            gates: circuit.and_gates(),
            inputs,
        };
        deal::check(&plan)
            .map(|()| plan)
            .map_err(Error::invalid_input)
    }

    async fn connect_for_circuit(&self, size: usize) -> Result<Link<'_>> {
        let has_macs = self.terms().triples == Source::Authenticated;
        if !(has_macs || self.options.allow_semi_honest || self.session.role() == Role::Host) {
            return Err(Error::InvalidInput("with these triples the host could cheat unnoticed: allow semi-honest runs to accept".into()));
        }
        let is_dealt = matches!(self.terms().triples, Source::Authenticated | Source::Dealer);
        self.connect(size, is_dealt).await
    }

    async fn connect(&self, size: usize, is_dealt: bool) -> Result<Link<'_>> {
        // A second run would escape the pair's quota, and meet the first one's messages.
        if self.session.role() == Role::Host && self.session.has_run.swap(true, Ordering::Relaxed) {
            return Err(Error::InvalidInput(
                "an invitation serves one run: make a new one".into(),
            ));
        }
        let wait = self.options.wait;
        Link::connect(&self.platform, &self.session, size, is_dealt, wait).await
    }
}
