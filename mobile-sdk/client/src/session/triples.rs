//! Triples from whichever source the terms name.

use std::time::Duration;

use veilway_gmw::dealer::{Plan, SequenceSeed};
use veilway_gmw::{Triples, transfer};
use veilway_protocols::Error::BrokenSeal;
use veilway_protocols::session::card::{self, GuestKey, KEY_BYTES, SEALED_BYTES};
use veilway_protocols::session::deal::{self, Order};
use veilway_protocols::session::messages::{Dealt, Step};
use veilway_protocols::session::{Peer, Role, Source};
use veilway_protocols::wire;
use zeroize::Zeroizing;

use super::RunOptions;
use super::link::Link;
use crate::{Error, Outcome, Result, random};

/// `circuit` stands for the circuit that `plan` is for.
pub(super) async fn obtain(
    link: &mut Link<'_>,
    source: Source,
    (plan, circuit): (Plan, [u8; 32]),
    options: &RunOptions,
) -> Result<Triples> {
    let keys = link.hellos.map(|hello| hello.identity_key);
    let order = Order {
        session: link.admitted.session,
        keys,
        circuit,
        plan,
    };
    match (source, link.role) {
        (Source::Ot, _) => transfer::triples(link, plan.gates, &random()).await,
        (Source::Card, Role::Host) => from_own_card(link, &plan).await,
        (Source::Card, Role::Guest) => from_their_card(link, &plan, &options.trusted_cards).await,
        (_, Role::Host) => from_platform(link, &order).await,
        (_, Role::Guest) => {
            let certificate = link.await_download(largest_reply(&plan)).await?;
            Ok(plan.guest(&accept(link, &certificate, &order)?))
        }
    }
}

fn accept(link: &Link, certificate: &[u8], order: &Order) -> Result<Zeroizing<Vec<SequenceSeed>>> {
    let seeds = deal::accept(
        certificate,
        &link.admitted.dealer_key,
        order,
        link.role,
        &link.identity,
        link.x_wing_key.is_some(),
    );
    seeds.map_err(|error| match (error, link.role) {
        (BrokenSeal, _) => {
            Error::Aborted("the triples were not sealed to the key that this device gave".into())
        }
        (error, Role::Host) => error.into(),
        (_, Role::Guest) => Error::Aborted("the triples were not dealt for this session".into()),
    })
}

/// The bytes of the deal, which has the first piece and a MAC for each input. No later piece has more.
fn largest_reply(plan: &Plan) -> usize {
    plan.piece_bytes(0) + 8 * plan.inputs.iter().sum::<usize>()
}

async fn from_platform(link: &mut Link<'_>, order: &Order) -> Result<Triples> {
    let (platform, kind, plan) = (link.platform, link.kind, order.plan);
    let step = match link.x_wing_key.clone() {
        Some(x_wing_key) => Step::XWingDeal {
            order: order.clone(),
            x_wing_key,
        },
        None => Step::Deal(order.clone()),
    };
    let reply = Zeroizing::new(platform.session_step(kind, "deal", &step).await?);
    let dealt: Dealt = wire::decode(&reply)?;
    let seeds = accept(link, dealt.certificate, order)?;
    let mut triples = plan.host(&seeds, dealt.masks)?;
    plan.correct(&mut triples, 0, dealt.first_piece)?;
    for piece in 1..plan.pieces() {
        link.keep_alive().await?;
        let step = Step::Triples {
            entry: dealt.entry,
            piece: piece as u8,
        };
        plan.correct(
            &mut triples,
            piece,
            &platform.session_step(kind, "triples", &step).await?,
        )?;
    }
    link.exchange(dealt.certificate.into()).await?;
    Ok(triples)
}

async fn from_own_card(link: &mut Link<'_>, plan: &Plan) -> Result<Triples> {
    let guest_key = link
        .exchange(Vec::new())
        .await?
        .try_into()
        .map_err(|_| veilway_gmw::Error::Malformed)?;
    let platform = link.platform;
    let ask = async |command: &[u8], length: usize| {
        let failure = |cause: &str| Error::State(format!("the smartcard failed: {cause}"));
        platform.check_limit(Duration::ZERO, "the smartcard has more to deal")?;
        let step = crate::Step::Card(command.into());
        let Some(Outcome::Bytes(reply)) = platform.host.ask(step).await else {
            return Err(failure("set `card`"));
        };
        let mut reply = Zeroizing::new(reply);
        if reply.len() != length + 2 || !reply.ends_with(&[0x90, 0]) {
            return Err(failure("it refused a command"));
        }
        reply.truncate(length);
        Ok(reply)
    };
    ask(card::SELECT, 0).await?;
    let mut message = ask(card::PUBLIC_KEY, KEY_BYTES).await?.to_vec();
    let (mut seeds, mut corrections) = (Zeroizing::new(Vec::new()), Vec::new());
    for size in plan.sequences() {
        seeds.push(ask(&card::begin(size), 16).await?.as_chunks().0[0]);
        for _ in 0..size / card::TRIPLES_PER_BLOCK {
            corrections.extend(ask(card::NEXT, card::TRIPLES_PER_BLOCK / 8).await?.iter());
        }
        message.extend(ask(&card::release(&guest_key), SEALED_BYTES).await?.iter());
    }
    link.exchange(message).await?;
    let mut triples = plan.host(&seeds, &[])?;
    plan.correct(&mut triples, 0, &corrections)?;
    Ok(triples)
}

async fn from_their_card(link: &mut Link<'_>, plan: &Plan, trusted: &[Vec<u8>]) -> Result<Triples> {
    let (key, sizes) = (GuestKey::new(&random()), plan.sequences());
    link.exchange(key.public()).await?;
    let message = link.exchange(Vec::new()).await?;
    let untrusted = || Error::Aborted("the triples are not from a trusted smartcard".into());
    let (card_key, sealed) = message.split_at_checked(KEY_BYTES).ok_or_else(untrusted)?;
    if !trusted.iter().any(|one| one == card_key) || sealed.len() != sizes.len() * SEALED_BYTES {
        return Err(untrusted());
    }
    let open = |(&size, sealed)| key.open(card_key, size, sealed).map_err(|_| untrusted());
    let seeds = sizes
        .iter()
        .zip(sealed.as_chunks().0)
        .map(open)
        .collect::<Result<Vec<_>>>()?;
    Ok(plan.guest(&Zeroizing::new(seeds)))
}
