//! Enrolling, by the protocol that the platform offers or that an attester has used.

use veilway_protocols::EntryId;
use veilway_protocols::face::attestation::{Attestation, Invitation};
use veilway_protocols::face::messages::{Offer, Step};
use veilway_protocols::face::ot::enrolment::Sharing;
use veilway_protocols::face::ot::{self, DeviceTemplate};
use veilway_protocols::face::{self, Enrolment, Model};

use super::session::Session;
use crate::{Error, Result, link, random};

const STALE_CALIBRATION: &str = "stale-calibration";

impl Session {
    pub async fn enrol(&self, embedding: &[f64], grant: EntryId) -> Result<()> {
        let attempt = || async {
            let Offer { model, by_ot } = self.offer("enrol").await?;
            // A bad embedding is refused before a key or a link is made.
            model.encode(embedding).map_err(Error::invalid_input)?;
            if by_ot.is_some() {
                return self.share(&model, embedding, grant).await;
            }
            let enrolment = (self.jl_cf_invitation(model)?).enrolment(embedding, &random())?;
            self.store(enrolment, grant).await
        };
        match attempt().await {
            Err(error) if error.is_refusal(STALE_CALIBRATION) || error.is_refusal(link::VOID) => {
                attempt().await
            }
            result => result,
        }
    }

    pub async fn invitation(&self) -> Result<Invitation> {
        let Offer { model, by_ot } = self.offer("attest").await?;
        Ok(match by_ot {
            Some(envelope_key) => {
                let key = self.keyring.ot_key_or_new()?;
                Invitation::Ot(ot::enrolment::Invitation::new(&key, model, envelope_key))
            }
            None => Invitation::JlCf(self.jl_cf_invitation(model)?),
        })
    }

    pub async fn enrol_attested(&self, attestation: Attestation, grant: EntryId) -> Result<()> {
        let foreign = || Error::InvalidInput("the attestation answers another request".into());
        match attestation {
            Attestation::Ot(attestation) => {
                let key = self.keyring.ot_key()?.ok_or_else(foreign)?;
                let template = attestation.open(&key).map_err(|_| foreign())?;
                self.confirm(attestation.enrolment, &template, grant).await
            }
            Attestation::JlCf(enrolment) => {
                let key = self.keyring.jl_cf_key()?.ok_or_else(foreign)?;
                let has_model =
                    (self.keyring.models()?.iter()).any(|model| model.digest() == enrolment.digest);
                if !has_model || key.public_key().to_bytes() != enrolment.key {
                    return Err(foreign());
                }
                self.store(enrolment, grant).await
            }
        }
    }

    async fn offer(&self, purpose: &str) -> Result<Offer> {
        let path = format!("/v1/face/models/{}?to={purpose}", self.face.model);
        let bytes = self.platform.get(path, None).await?.unwrap_or_default();
        Ok(Offer::from_bytes(&bytes)?)
    }

    async fn share(&self, model: &Model, embedding: &[f64], grant: EntryId) -> Result<()> {
        let (key, user) = (self.keyring.ot_key_or_new()?, self.face.user.as_str());
        let start =
            |link: &mut _| Sharing::new((&key, model), (user, grant), embedding, link, &random());
        let (state, reply) = self.step_on_link("share", start).await?;
        let (enrolment, template) = state.finish(&reply)?;
        self.confirm(enrolment, &template, grant).await
    }

    async fn confirm(
        &self,
        enrolment: Enrolment,
        template: &DeviceTemplate,
        grant: EntryId,
    ) -> Result<()> {
        // Enrolments take turns, or one could remove the share that the other is confirming.
        let _turn = link::turn(&self.platform).await?;
        self.keyring.add_share(template)?;
        (self.change("confirm", Step::Confirm { grant, enrolment })).await?;
        self.keyring.keep_only_share(template)
    }

    fn jl_cf_invitation(&self, model: Model) -> Result<face::Invitation> {
        let key = self.keyring.jl_cf_key_or_new()?.public_key().to_bytes();
        self.keyring.add_model(&model)?;
        Ok(face::Invitation { key, model })
    }

    async fn store(&self, enrolment: Enrolment, grant: EntryId) -> Result<()> {
        let digest = enrolment.digest;
        (self.change("enrol", Step::Enrol { grant, enrolment })).await?;
        self.keyring.keep_only_model(&digest)
    }
}
