//! Itineraries from OpenTripPlanner's GTFS GraphQL API.
//!
//! A response has only the fields that its query asked for. So a field that is null says something,
//! and one that is missing does not: where it could change a price, the error asks for it.

mod leg;

use std::collections::HashMap;

use serde_json::Value;
use veilway_protocols::quote::Leg;

use crate::{Error, Result};

const MAX_BYTES: usize = 20_000_000;
/// The fields that lead from a response to its itineraries.
const WRAPPERS: [&str; 5] = ["data", "planConnection", "plan", "edges", "itineraries"];

/// Which provider sells what. Each map is from one of the planner's ids to a provider's name.
#[derive(Default)]
pub struct ProviderTable {
    /// By `feedId`.
    pub feeds: HashMap<String, String>,
    /// By an agency's `gtfsId`, which begins with its feed. It goes before the feed's entry.
    pub agencies: HashMap<String, String>,
    /// By a rental network's `networkId`, or a ride-hailing provider's `id`.
    pub networks: HashMap<String, String>,
}

/// The legs of each itinerary, in the response's order.
///
/// `json` is a whole response to `planConnection` or `plan`, or any part of it down to one
/// itinerary. A leg that `table` does not cover gets a provider such as `feed:F`, which is no valid
/// name. So it fails its own itinerary when that is priced, and no other.
pub fn read_otp(json: &str, table: &ProviderTable) -> Result<Vec<Vec<Leg>>> {
    let invalid = |cause| Error::InvalidInput(format!("OpenTripPlanner's response {cause}"));
    if json.len() > MAX_BYTES {
        return Err(invalid("is over the limit of 20 MB".into()));
    }
    let response: Value = serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|error| invalid(format!("is not JSON: {error}")))?;
    // With errors, a null no longer means that there is nothing.
    if let Some(error) = response["errors"].get(0) {
        let message = error["message"].as_str().unwrap_or_default();
        return Err(invalid(format!("has an error: {message:.200}")));
    }
    let read = |(number, one): (usize, &Value)| {
        let legs = one.get("node").unwrap_or(one)["legs"].as_array();
        let legs = legs.ok_or_else(|| invalid(format!("has no `legs` in itinerary {number}")))?;
        let mut read = Vec::new();
        for (position, one) in legs.iter().enumerate() {
            leg::read(one, table, &mut read).map_err(|needed| {
                invalid(format!(
                    "cannot be priced: leg {position} of itinerary {number} needs {needed}"
                ))
            })?;
        }
        Ok(read)
    };
    itineraries(&response)
        .iter()
        .enumerate()
        .map(read)
        .collect()
}

fn itineraries(response: &Value) -> &[Value] {
    let inner = (WRAPPERS.iter()).fold(response, |part, name| part.get(name).unwrap_or(part));
    inner
        .as_array()
        .map_or(std::slice::from_ref(inner), Vec::as_slice)
}
