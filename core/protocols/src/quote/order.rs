//! What a device and a provider say past the platform: JSON, padded and sealed.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use veilway_seal::Parameters;
use zeroize::Zeroizing;

use super::leg::rides;
use super::messages::{Parcel, Reply};
use super::refusal::Refusal;
use super::voucher::VoucherKeys;
use super::{Leg, MAX_ITINERARIES, MAX_LEGS, MAX_OWN_LEGS, Provider, Sealing, context, limits};
use crate::error::require;
use crate::{EntryId, Error, Result, Seed, derive, envelope, sealing, wire};

/// Up to this size, which is about eight legs, all parcels look alike.
const LEAST_BYTES: usize = 2048;

#[derive(Serialize)]
struct Order<'a> {
    #[serde(with = "hex")]
    reply_key: Seed,
    currency: &'a str,
    price_only: bool,
    /// For each itinerary, the provider's runs of consecutive legs.
    itineraries: Vec<Vec<&'a [Leg]>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    voucher_keys: Option<VoucherKeys>,
}

/// An order or a bill, as it is sealed.
#[derive(Serialize)]
struct Content<'a, T> {
    #[serde(flatten)]
    fields: &'a T,
    /// See [`Sealing::Fallback`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_fallback: bool,
    /// See [`Sealing::AfterFallback`].
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_after_fallback: bool,
}

/// What the orders are for.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    Quote,
    /// Prices alone, and vouchers for them if there is a seed for their keys.
    Invoice(Option<&'a Seed>),
}

/// Itineraries whose providers are known and share a currency.
pub(super) struct Trip<'a> {
    /// Each one's legs that have a provider. A walk between two does not part them, as a provider
    /// must see that the second is a transfer.
    pub rides: Vec<Vec<Leg>>,
    /// In order of name, which says nothing of the order of travel. There may be none.
    pub providers: Vec<&'a Provider>,
}

impl<'a> Trip<'a> {
    pub fn new(
        itineraries: &[Vec<Leg>],
        known: &'a [Provider],
        parameters: &Parameters,
    ) -> Result<Self> {
        let fits = |legs: &Vec<Leg>| {
            let own = legs.iter().filter(|leg| leg.mode.is_some()).count();
            !legs.is_empty() && legs.len() - own <= MAX_LEGS && own <= MAX_OWN_LEGS
        };
        require(
            (1..=MAX_ITINERARIES).contains(&itineraries.len()) && itineraries.iter().all(fits),
            || {
                format!(
                    "a request takes 1 to {MAX_ITINERARIES} itineraries, of 1 to {MAX_LEGS} legs each \
                     and up to {MAX_OWN_LEGS} more with no provider"
                )
            },
        )?;
        itineraries.iter().flatten().try_for_each(Leg::check)?;
        let rides = Vec::from_iter(itineraries.iter().map(|legs| rides(legs)));
        let mut providers = (rides.iter().flatten())
            .map(|leg| provider_of(leg, known))
            .collect::<Result<Vec<_>>>()?;
        providers.sort_by_key(|provider| &provider.name);
        providers.dedup();

        let most = limits(parameters).0;
        require(providers.len() <= most, || {
            format!("this request may name {most} providers at most")
        })?;
        one_currency(&providers)?;
        Ok(Self { rides, providers })
    }

    /// Each provider's legs, which open only beside this very key.
    pub fn seal(
        &self,
        parameters: &Parameters,
        key: &[u8],
        wanted: Wanted,
        seed: &Seed,
    ) -> Result<Vec<Parcel>> {
        let context = context("order", parameters, key);
        let seal = |(position, provider): (usize, &&Provider)| {
            let runs = self.rides.iter().map(|legs| {
                let runs = legs.chunk_by(|one, next| one.provider == next.provider);
                runs.filter(|run| run[0].provider == provider.name)
                    .collect()
            });
            let order = Order {
                reply_key: *reply_key(seed, &provider.name),
                currency: &provider.currency,
                price_only: matches!(wanted, Wanted::Invoice(_)),
                itineraries: runs.collect(),
                voucher_keys: match wanted {
                    Wanted::Invoice(Some(seed)) => Some(VoucherKeys::new(seed, position)),
                    _ => None,
                },
            };
            parcel(provider, &context, &order, seed)
        };
        self.providers.iter().enumerate().map(seal).collect()
    }
}

/// A node of release 1 would overlook `passengers`, and charge for one.
fn provider_of<'a>(leg: &Leg, known: &'a [Provider]) -> Result<&'a Provider> {
    let provider = find(known, &leg.provider)?;
    if leg.is_for_a_group() && !provider.is_certified() {
        return Err(Error::Provider {
            provider: provider.name.clone(),
            code: "outdated".into(),
            detail: "its node is of release 1, and prices one passenger only".into(),
        });
    }
    Ok(provider)
}

pub(super) fn one_currency(providers: &[&Provider]) -> Result<()> {
    let Some(first) = providers.first() else {
        return Ok(());
    };
    match providers
        .iter()
        .find(|other| other.currency != first.currency)
    {
        Some(other) => Err(Error::Invalid(format!(
            "{} charges in {} and {} in {}, and currencies cannot be mixed",
            first.name, first.currency, other.name, other.currency
        ))),
        None => Ok(()),
    }
}

pub(super) fn find<'a>(known: &'a [Provider], name: &str) -> Result<&'a Provider> {
    let found = known.iter().find(|provider| provider.name == name);
    found.ok_or_else(|| Error::UnknownProvider(name.chars().take(64).collect()))
}

/// What a provider's notes to the device are sealed under.
pub(super) fn reply_key(seed: &Seed, provider: &str) -> Zeroizing<Seed> {
    derive(seed, &format!("reply key of {provider}"))
}

pub(super) fn parcel(
    provider: &Provider,
    context: &[u8],
    fields: &impl Serialize,
    seed: &Seed,
) -> Result<Parcel> {
    let content = Content {
        fields,
        is_fallback: provider.sealing == Sealing::Fallback,
        is_after_fallback: matches!(provider.sealing, Sealing::AfterFallback(_)),
    };
    let json = padded(serde_json::to_vec(&content).expect("its keys are text"));
    let seed = derive(seed, &format!("parcel for {}", provider.name));
    Ok(Parcel {
        provider: provider.name.clone(),
        sealed: envelope::seal(provider.recipient(), context, &json, &seed)?.into(),
    })
}

pub(super) fn padded(mut json: Vec<u8>) -> Zeroizing<Vec<u8>> {
    json.resize(json.len().max(LEAST_BYTES).next_power_of_two(), b' ');
    Zeroizing::new(json)
}

pub(super) fn open_note<T: DeserializeOwned>(reply_key: &Seed, note: &[u8]) -> Result<T> {
    serde_json::from_slice(&sealing::open(reply_key, note)?).map_err(|_| Error::Malformed)
}

/// The provider that failed and why, if one did. A note may be sealed under the reply key of any of
/// `seeds`.
pub(super) fn failure(reply: &Reply, seeds: &[&Seed]) -> Option<(String, Refusal)> {
    let Reply::Failed {
        provider,
        cause,
        note,
    } = reply
    else {
        return None;
    };
    let opened = seeds
        .iter()
        .find_map(|seed| sealing::open(&reply_key(seed, provider), note).ok());
    let refusal = match opened {
        // This may be a receipt. If it got the platform's cause and a refusal did not, the
        // device's next request would tell them apart.
        Some(json) => {
            serde_json::from_slice(&json).unwrap_or_else(|_| Refusal::of_platform("failed"))
        }
        None => Refusal::of_platform(cause),
    };
    Some((provider.clone(), refusal))
}

/// A reply's entry, key and answers, or the error that names the provider that failed.
pub(super) fn answers(reply: &[u8], seeds: &[&Seed]) -> Result<(EntryId, ByteBuf, Vec<ByteBuf>)> {
    match wire::decode(reply)? {
        Reply::Answers {
            entry,
            key,
            answers,
        } => Ok((entry, key, answers)),
        failed => Err(
            failure(&failed, seeds).map_or(Error::Malformed, |(provider, refusal)| {
                refusal.by(&provider)
            }),
        ),
    }
}

/// The one answer of a reply.
pub fn answer(reply: &[u8], seeds: &[&Seed]) -> Result<ByteBuf> {
    let [answer] = answers(reply, seeds)?
        .2
        .try_into()
        .map_err(|_| Error::Malformed)?;
    Ok(answer)
}

/// For an answer that came, and fails its checks.
pub(super) fn blame(provider: &Provider) -> impl Fn(Error) -> Error {
    |error| Error::Provider {
        provider: provider.name.clone(),
        code: if error == Error::WrongSignature {
            "wrong-key"
        } else {
            "malformed"
        }
        .into(),
        detail: error.to_string(),
    }
}
