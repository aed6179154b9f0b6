//! Logging in, with whichever of the device's templates the platform holds.

use veilway_joye_libert::SecretKey;
use veilway_protocols::face::device::Probing;
use veilway_protocols::face::messages::PaddedVerdict;
use veilway_protocols::face::ot::device::Multiplying;
use veilway_protocols::face::ot::{DeviceKey, DeviceTemplate};
use veilway_protocols::face::{Model, Vector};
use veilway_protocols::wire;

use super::session::Session;
use crate::{Error, Result, random};

/// What the device has of a template that the platform may hold.
enum Candidate<'a> {
    Ot(&'a DeviceKey, DeviceTemplate),
    JlCf(&'a SecretKey, Model),
}

/// An attempt that has been counted, and its first reply, which is still unread.
enum Attempt<'a> {
    Ot(Multiplying<'a>, Vec<u8>),
    JlCf(Probing<'a>, Vec<u8>),
}

impl Candidate<'_> {
    fn model(&self) -> &Model {
        match self {
            Self::Ot(_, template) => &template.model,
            Self::JlCf(_, model) => model,
        }
    }

    fn probe(&self, embedding: &[f64]) -> veilway_protocols::Result<Vector> {
        match self {
            Self::Ot(..) => self.model().encode_probe(embedding),
            Self::JlCf(..) => self.model().encode(embedding),
        }
    }
}

impl Session {
    pub async fn verify(&self, embedding: &[f64], nonce: &str) -> Result<Option<String>> {
        let (ot_key, jl_cf_key) = (self.keyring.ot_key()?, self.keyring.jl_cf_key()?);
        // There are several only after an enrolment that failed. A wrong one costs no attempt.
        let mut candidates = Vec::new();
        if let Some(key) = &ot_key {
            let shares = self.keyring.shares()?.into_iter();
            candidates.extend(shares.map(|template| Candidate::Ot(key, template)));
        }
        if let Some(key) = &jl_cf_key {
            let models = self.keyring.models()?.into_iter();
            candidates.extend(models.map(|model| Candidate::JlCf(key, model)));
        }
        let name = &self.face.model;
        let (named, others): (Vec<_>, Vec<_>) =
            (candidates.iter()).partition(|one| one.model().name == *name);
        let mut fitting = named.clone();
        fitting.retain(|one| one.model().check_length(embedding).is_ok());

        for (candidate, probe) in fitting.iter().zip(probes(&fitting, embedding)?) {
            let attempt = match self.start(candidate, &probe, nonce).await {
                // The platform was restored, the link closed, or the template replaced.
                Err(error) if error.is_void() => self.start(candidate, &probe, nonce).await,
                attempt => attempt,
            };
            if matches!(attempt, Err(Error::NotEnrolled)) {
                continue;
            }
            // Each reply that the device reads can ask one more thing of the face. So from here
            // on, only the app may try again.
            return match self.finish(attempt?).await {
                Err(error) if error.is_void() => {
                    Err(Error::Unavailable("it voided the attempt".into()))
                }
                result => result,
            };
        }
        for candidate in named {
            (candidate.model().check_length(embedding)).map_err(Error::invalid_input)?;
        }
        Err(others.first().map_or(Error::NotEnrolled, |other| {
            let enrolled = &other.model().name;
            Error::InvalidInput(format!(
                "the face was enrolled with model {enrolled}, not {name}"
            ))
        }))
    }

    async fn start<'a>(
        &'a self,
        candidate: &'a Candidate<'a>,
        probe: &Vector,
        nonce: &str,
    ) -> Result<Attempt<'a>> {
        let who = (self.face.user.as_str(), nonce);
        Ok(match candidate {
            Candidate::Ot(key, template) => {
                let start =
                    |link: &mut _| Multiplying::new((key, template), who, probe, link, &random());
                let (state, reply) = self.step_on_link("multiply", start).await?;
                Attempt::Ot(state, reply)
            }
            Candidate::JlCf(key, model) => {
                self.allow_jl_cf()?;
                let (state, request) = Probing::new(key, model, who, probe.clone(), &random())?;
                Attempt::JlCf(state, self.step("probe", request).await?)
            }
        })
    }

    async fn finish(&self, attempt: Attempt<'_>) -> Result<Option<String>> {
        let verdict = match attempt {
            Attempt::Ot(state, reply) => {
                let next = |link: &mut _| state.next(&reply, link, &random());
                let (state, reply) = self.step_on_link("compare", next).await?;
                self.step("decide", state.next(&reply)?).await?
            }
            Attempt::JlCf(state, reply) => {
                let (state, request) = state.next(&reply)?;
                let request = state.next(&self.step("release", request).await?)?;
                self.step("finish", request).await?
            }
        };
        Ok(wire::decode::<PaddedVerdict>(&verdict)?.assertion())
    }
}

/// A probe for each candidate, unless no model of theirs takes the embedding.
///
/// One that does not gets zeros, which are never accepted. The platform chose these models, so
/// passing over it would tell the platform where the embedding lies.
fn probes(candidates: &[&Candidate], embedding: &[f64]) -> Result<Vec<Vector>> {
    let encoded = Vec::from_iter(candidates.iter().map(|one| one.probe(embedding)));
    if let Some(Err(error)) = encoded.first()
        && encoded.iter().all(|probe| probe.is_err())
    {
        return Err(Error::invalid_input(error.clone()));
    }
    let zeros = || vec![0; embedding.len()].into();
    Ok(Vec::from_iter(
        (encoded.into_iter()).map(|probe| probe.unwrap_or_else(|_| zeros())),
    ))
}
