//! The device's side of an invoice. Only the billing provider can decrypt its total.

use serde::{Deserialize, Serialize};
use veilway_seal::{Parameters, Purpose};
use zeroize::Zeroizing;

use super::messages::{Request, Step};
use super::order::{Trip, Wanted, answer, blame, find, one_currency, open_note, parcel, reply_key};
use super::provider::commitment;
use super::refusal::Refusal;
use super::{Leg, Provider, Scheme, context};
use crate::error::require;
use crate::{Error, Result, Seed, check_text, derive, envelope, wire};

/// Who bills whom. Only the billing provider sees the account and the reference.
#[derive(Clone, Debug, Serialize)]
pub struct Bill {
    /// The billing provider's name.
    pub provider: String,
    /// What it knows the customer by.
    pub account: String,
    /// Names this trip. An account is billed once for each reference.
    pub reference: String,
}

/// What the billing provider recorded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// The price, in the currency's minor unit.
    pub amount: u64,
    /// An ISO 4217 code.
    pub currency: String,
    /// The decimal places of its minor unit.
    pub digits: u8,
    /// Whether tax is still to be added to some of the price.
    pub tax_to_add: bool,
}

#[derive(Serialize)]
struct SealedBill<'a> {
    #[serde(with = "hex")]
    reply_key: Seed,
    currency: &'a str,
    account: &'a str,
    reference: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<&'a Origin>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vouchers: Option<Vouchers>,
}

/// Tells a repeat from another trip under the same reference. Both hashes are keyed by the device
/// and cover the reference, so the billing provider can neither guess the legs nor link two bills.
#[derive(Serialize)]
struct Origin {
    #[serde(with = "hex")]
    device: Seed,
    #[serde(with = "hex")]
    legs: Seed,
}

impl Origin {
    fn new(device_key: &Seed, bill: &Bill, legs: &[Leg]) -> Self {
        let device = blake3::keyed_hash(device_key, &wire::encode(bill));
        let legs = Zeroizing::new(wire::encode(&(bill, legs)));
        Self {
            device: device.into(),
            legs: blake3::keyed_hash(device_key, &legs).into(),
        }
    }
}

/// What the billing provider must require of the total.
#[derive(Serialize)]
struct Vouchers {
    #[serde(with = "hex")]
    seed: Seed,
    providers: usize,
}

/// Both are sealed and padded alike, as a refusal would tell the platform of the amount.
#[derive(Deserialize)]
#[serde(untagged)]
enum Outcome {
    Recorded(Receipt),
    Refused(Refusal),
}

/// Waits for the billing provider's key, and then for its receipt.
pub struct Invoicing<'a> {
    parameters: &'static Parameters,
    trip: Trip<'a>,
    bill: &'a Bill,
    biller: &'a Provider,
    origin: Origin,
    /// For the orders, and for the bill: the billing provider may also carry a leg.
    seeds: [Zeroizing<Seed>; 2],
}

impl<'a> Invoicing<'a> {
    /// The state, and the request for `key`. The seed must serve this invoice only, and
    /// `device_key` must be the same for all of the device's invoices.
    pub fn new(
        legs: &Vec<Leg>,
        known: &'a [Provider],
        scheme: Scheme,
        bill: &'a Bill,
        device_key: &Seed,
        seed: &Seed,
    ) -> Result<(Self, Vec<u8>)> {
        check_text("an account", &bill.account)?;
        check_text("a reference", &bill.reference)?;
        let parameters = Parameters::of(scheme, Purpose::Sum);
        let trip = Trip::new(std::slice::from_ref(legs), known, parameters)?;
        require(!trip.providers.is_empty(), || {
            "there is nothing to bill, as no leg has a provider".into()
        })?;
        let state = Self {
            parameters,
            origin: Origin::new(device_key, bill, &trip.rides[0]),
            trip,
            bill,
            biller: find(known, &bill.provider)?,
            seeds: ["orders", "bill"].map(|purpose| derive(seed, purpose)),
        };
        one_currency(&[state.trip.providers[0], state.biller])?;
        let commitment = commitment(&state.reply_key());
        let request = state.request(Step::Key {
            provider: bill.provider.clone(),
            commitment,
        });
        Ok((state, request))
    }

    /// Takes the reply to `key`, and returns the request for `price`.
    pub fn order(&self, reply: &[u8]) -> Result<Vec<u8>> {
        let (parameters, signed) = (self.parameters, answer(reply, &[])?);
        let signed_for = context("billing key", parameters, &commitment(&self.reply_key()));
        let key = envelope::verify(&self.biller.address.signing_key, &signed_for, &signed)
            .map_err(blame(self.biller))?;
        // The platform cannot strip these: they are sealed inside the orders and the bill.
        let providers = &self.trip.providers;
        let all_vouch =
            self.biller.is_certified() && providers.iter().all(|one| one.is_certified());
        let voucher_seed = all_vouch.then(|| derive(&self.seeds[1], "vouchers"));
        let wanted = Wanted::Invoice(voucher_seed.as_deref());
        let bill = SealedBill {
            reply_key: *self.reply_key(),
            currency: &providers[0].currency,
            account: &self.bill.account,
            reference: &self.bill.reference,
            origin: self.biller.is_certified().then_some(&self.origin),
            vouchers: voucher_seed.as_deref().map(|&seed| Vouchers {
                seed,
                providers: providers.len(),
            }),
        };
        Ok(self.request(Step::Price {
            chained: false,
            key: key.to_vec().into(),
            relinearisation_key: Default::default(),
            orders: self.trip.seal(parameters, key, wanted, &self.seeds[0])?,
            bill: Some(parcel(
                self.biller,
                &context("bill", parameters, &[]),
                &bill,
                &self.seeds[1],
            )?),
        }))
    }

    /// Takes the reply to `price`.
    pub fn finish(self, reply: &[u8]) -> Result<Receipt> {
        let note = answer(reply, &[&self.seeds[0], &self.seeds[1]]).map_err(without_verdict)?;
        match open_note(&self.reply_key(), &note).map_err(blame(self.biller))? {
            Outcome::Recorded(receipt) => Ok(receipt),
            Outcome::Refused(refusal) => Err(refusal.by(&self.biller.name)),
        }
    }

    fn reply_key(&self) -> Zeroizing<Seed> {
        reply_key(&self.seeds[1], &self.biller.name)
    }

    fn request(&self, step: Step) -> Vec<u8> {
        wire::encode(&Request {
            parameters: self.parameters.name.into(),
            step,
        })
    }
}

/// The billing provider gives `conflict` and `altered` only in its answer, so in a failure they are
/// someone else's word. After a false `conflict`, an app would bill the trip again.
fn without_verdict(mut error: Error) -> Error {
    if let Error::Provider { code, .. } = &mut error
        && ["conflict", "altered"].contains(&code.as_str())
    {
        *code = "failed".into();
    }
    error
}
