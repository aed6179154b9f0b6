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
        let _turn = self.turn_to_change().await?;
        let mut unclaimed = Some(grant);
        match self.try_to_enrol(embedding, &mut unclaimed).await {
            Err(error) if error.is_refusal(STALE_CALIBRATION) || error.is_refusal(link::VOID) => {
                self.try_to_enrol(embedding, &mut unclaimed).await
            }
            result => result,
        }
    }

    pub async fn invitation(&self) -> Result<Invitation> {
        let Offer { model, by_ot } = self.offer("attest").await?;
        Ok(match by_ot {
            Some(envelope_key) => {
                let key = self.keyring.ot_key_or_new()?;
                Invitation::Ot(ot::enrolment::Invitation::new(&key, model, &envelope_key)?)
            }
            None => Invitation::JlCf(self.jl_cf_invitation(model)?),
        })
    }

    pub async fn enrol_attested(&self, attestation: Attestation, grant: EntryId) -> Result<()> {
        let _turn = self.turn_to_change().await?;
        let foreign = || Error::InvalidInput("the attestation answers another request".into());
        match attestation {
            Attestation::Ot(attestation) => {
                let key = self.keyring.ot_key()?.ok_or_else(foreign)?;
                let template = attestation.open(&key).map_err(|_| foreign())?;
                self.confirm(attestation.enrolment, &template, grant).await
            }
            Attestation::JlCf(enrolment) => {
                self.allow_jl_cf()?;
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

    /// A grant answers one `share`, so after that, another try takes a new one.
    async fn try_to_enrol(&self, embedding: &[f64], unclaimed: &mut Option<EntryId>) -> Result<()> {
        let grant = match *unclaimed {
            Some(grant) => grant,
            None => self.grant("enrol").await?,
        };
        let Offer { model, by_ot } = self.offer("enrol").await?;
        // A bad embedding is refused before a key or a link is made.
        model.encode(embedding).map_err(Error::invalid_input)?;
        if by_ot.is_none() {
            let enrolment = (self.jl_cf_invitation(model)?).enrolment(embedding, &random())?;
            return self.store(enrolment, grant).await;
        }
        let (key, user) = (self.keyring.ot_key_or_new()?, self.face.user.as_str());
        let start =
            |link: &mut _| Sharing::new((&key, &model), (user, grant), embedding, link, &random());
        let (state, reply) = self.step_on_link("share", start).await?;
        *unclaimed = None;
        let (enrolment, template) = state.finish(&reply)?;
        self.confirm(enrolment, &template, grant).await
    }

    async fn confirm(
        &self,
        enrolment: Enrolment,
        template: &DeviceTemplate,
        grant: EntryId,
    ) -> Result<()> {
        let unconfirmed = self.keyring.add_share(template)?;
        (self.change("confirm", Step::Confirm { grant, enrolment })).await?;
        self.keyring.confirm_share(&unconfirmed, template)
    }

    fn jl_cf_invitation(&self, model: Model) -> Result<face::Invitation> {
        self.allow_jl_cf()?;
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
