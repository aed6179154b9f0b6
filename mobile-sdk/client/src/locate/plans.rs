//! Floor plans. There is no way to ask for one alone, which would tell the platform the floor.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer};

use super::Bounds;
use super::session::Session;
use crate::Result;

/// A picture of one floor.
#[derive(Deserialize)]
pub struct Plan {
    /// As a fix has it.
    pub floor: Option<String>,
    /// As a fix has it.
    pub building: Option<String>,
    /// Where the picture's edges are, in the survey's frame.
    pub bounds: Bounds,
    /// `image/png` or `image/jpeg`.
    pub media_type: String,
    /// The file's bytes.
    #[serde(deserialize_with = "from_base64")]
    pub picture: Vec<u8>,
}

impl Session {
    pub(super) async fn plans(&self) -> Result<Vec<Plan>> {
        let map = self.current_map().await?;
        let Some(digest) = &map.site.plans else {
            return Ok(Vec::new());
        };
        if let Some(json) = self.stock.plans(digest)? {
            return parse(&json);
        }
        let path = format!("{}/plans", self.path);
        let json = self.platform.get_json(path).await?;
        let plans = parse(&json)?;
        self.stock.put_plans(digest, &json)?;
        Ok(plans)
    }
}

fn parse(json: &[u8]) -> Result<Vec<Plan>> {
    Ok(serde_json::from_slice(json).map_err(|_| veilway_protocols::Error::Malformed)?)
}

fn from_base64<'a, D: Deserializer<'a>>(from: D) -> std::result::Result<Vec<u8>, D::Error> {
    let text = String::deserialize(from)?;
    STANDARD.decode(text).map_err(serde::de::Error::custom)
}
