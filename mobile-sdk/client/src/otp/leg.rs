//! One of OpenTripPlanner's legs. An error is what the leg needs, in the schema's words.

use std::collections::HashMap;

use serde_json::Value;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;
use veilway_protocols::quote::{Leg, Mode};

use super::ProviderTable;

type Read<T> = Result<T, &'static str>;

const AGENCY: [&str; 3] = [
    "/agency/gtfsId",
    "/route/agency/gtfsId",
    "/trip/route/agency/gtfsId",
];
const ROUTE: [&str; 2] = ["/route/gtfsId", "/trip/route/gtfsId"];
const NETWORK: [&str; 2] = [
    "/from/rentalVehicle/rentalNetwork/networkId",
    "/from/vehicleRentalStation/rentalNetwork/networkId",
];
const START: [&str; 4] = [
    "/start/estimated/time",
    "/from/departure/estimated/time",
    "/start/scheduledTime",
    "/from/departure/scheduledTime",
];
const END: [&str; 4] = [
    "/end/estimated/time",
    "/to/arrival/estimated/time",
    "/end/scheduledTime",
    "/to/arrival/scheduledTime",
];

/// Adds the leg to those before it in its itinerary.
pub(super) fn read(given: &Value, table: &ProviderTable, legs: &mut Vec<Leg>) -> Read<()> {
    let mode = given["mode"].as_str().ok_or("`mode`")?;
    let (minutes, km) = (minutes(given)?, amount(&given["distance"], 1_000.0)?);
    let own_mode = match mode {
        "WALK" => Some(Mode::Walk),
        "BICYCLE" | "SCOOTER" => Some(Mode::Bicycle),
        "CAR" => Some(Mode::Car),
        _ => None,
    };
    let mut leg = match own_mode {
        // Such as a carpool, which no table covers.
        None if given.get("route").is_some_and(Value::is_null) => Leg {
            provider: format!("mode:{mode}"),
            ..Leg::default()
        },
        None => transit(given, table)?,
        Some(_) if given["rentedBike"] == true => {
            // A rental that passes a via point comes as several legs, and is unlocked once.
            if let Some(last) = legs.last_mut().filter(|last| continues(given, last)) {
                last.minutes = sum(last.minutes, minutes, 60_000.0);
                last.km = sum(last.km, km, 1_000_000.0);
                return Ok(());
            }
            rental(given, mode, table)?
        }
        Some(mode) => hailed_or_own(given, mode, table)?,
    };
    if leg.mode.is_none() {
        let start = text(given, &START).ok_or("`start { scheduledTime }`")?;
        leg.depart = Some(start.into());
    }
    legs.push(Leg { minutes, km, ..leg });
    Ok(())
}

fn transit(given: &Value, table: &ProviderTable) -> Read<Leg> {
    let route = text(given, &ROUTE).and_then(|id| id.split_once(':'));
    let (feed, route) = route.ok_or("`route { gtfsId }`")?;
    let agency = text(given, &AGENCY);
    let is_in_feed = |id: &String| id.split_once(':').is_some_and(|(own, _)| own == feed);
    let has_agencies = table.agencies.keys().any(is_in_feed);
    let provider = match agency {
        None if has_agencies => return Err("`agency { gtfsId }`"),
        Some(agency) if table.agencies.contains_key(agency) || !table.feeds.contains_key(feed) => {
            provider(&table.agencies, "agency", agency)
        }
        _ => provider(&table.feeds, "feed", feed),
    };
    let stop = |path| Some(text(given, &[path])?.split_once(':')?.1.into());
    Ok(Leg {
        provider,
        route: Some(route.into()),
        from: stop("/from/stop/gtfsId"),
        to: stop("/to/stop/gtfsId"),
        ..Leg::default()
    })
}

fn rental(given: &Value, mode: &str, table: &ProviderTable) -> Read<Leg> {
    let network = text(given, &NETWORK).ok_or(
        "`rentalNetwork { networkId }`, of the `rentalVehicle` and the `vehicleRentalStation` in `from`",
    )?;
    // The planner gives no type's id, and at a station not even which vehicle is taken.
    let kind = &given["from"]["rentalVehicle"]["vehicleType"];
    let form = kind["formFactor"].as_str().unwrap_or(mode);
    let propulsion = kind["propulsionType"].as_str().unwrap_or("*");
    Ok(Leg {
        provider: provider(&table.networks, "network", network),
        vehicle_type: Some(format!("{form}/{propulsion}").to_ascii_lowercase()),
        ..Leg::default()
    })
}

/// Whether a rented leg starts at no rental place, with the vehicle of the leg before.
fn continues(given: &Value, last: &Leg) -> bool {
    let is_null = |place| given["from"].get(place).is_some_and(Value::is_null);
    last.vehicle_type.is_some() && is_null("rentalVehicle") && is_null("vehicleRentalStation")
}

fn hailed_or_own(given: &Value, mode: Mode, table: &ProviderTable) -> Read<Leg> {
    if let Some(company) = text(given, &["/rideHailingEstimate/provider/id"]) {
        return Ok(Leg {
            provider: provider(&table.networks, "network", company),
            ..Leg::default()
        });
    }
    let may_be_hailed = mode == Mode::Car && !table.networks.is_empty();
    if (given.get("rideHailingEstimate")).map_or(may_be_hailed, Value::is_object) {
        return Err("`rideHailingEstimate { provider { id } }`");
    }
    let may_be_rented = !table.networks.is_empty() || text(given, &NETWORK).is_some();
    if mode != Mode::Walk && may_be_rented && given.get("rentedBike").is_none() {
        return Err("`rentedBike`, to tell a rented vehicle from the traveller's own");
    }
    Ok(Leg {
        mode: Some(mode),
        ..Leg::default()
    })
}

fn provider(names: &HashMap<String, String>, kind: &str, id: &str) -> String {
    (names.get(id).cloned()).unwrap_or_else(|| format!("{kind}:{id}"))
}

fn minutes(given: &Value) -> Read<Option<f64>> {
    let time = |paths: &[&str]| {
        let parsed = text(given, paths).map(|text| OffsetDateTime::parse(text, &Rfc3339));
        (parsed.transpose()).map_err(|_| "times such as 2026-05-04T08:30:00+02:00")
    };
    let elapsed = (time(&START)?.zip(time(&END)?)).map(|(start, end)| end - start);
    Ok(amount(&given["duration"], 60.0)?.or(elapsed.map(|span| span.as_seconds_f64() / 60.0)))
}

fn amount(given: &Value, unit: f64) -> Read<Option<f64>> {
    match given.as_f64() {
        None if !given.is_null() => Err("numbers for `duration` and `distance`"),
        amount => Ok(amount.map(|amount| amount / unit)),
    }
}

/// In whole milliseconds or millimetres, as a hair over 30 minutes would be charged as 31.
fn sum(first: Option<f64>, second: Option<f64>, parts: f64) -> Option<f64> {
    Some(((first? + second?) * parts).round() / parts)
}

/// The text at the first of these JSON pointers that has one.
fn text<'a>(given: &'a Value, paths: &[&str]) -> Option<&'a str> {
    paths.iter().find_map(|path| given.pointer(path)?.as_str())
}
