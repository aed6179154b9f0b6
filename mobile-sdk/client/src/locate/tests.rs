//! What becomes of stock, tickets and the link, on a simulated network. Fixes can only be sent.

use std::iter::repeat_with;
use std::time::{Duration, UNIX_EPOCH};

use veilway_protocols::link::device::Link;
use veilway_protocols::locate::tiled::{Issued, TiledMap};
use veilway_protocols::locate::tiling::Tiler;
use veilway_protocols::locate::{Layout, Place, messages};
use veilway_protocols::{link, wire};

use super::stock::{Item, Stock};
use super::{Located, Venue};
use crate::simulation::{Fate, Phone};
use crate::{Error, Operation, Outcome, Step, Steps};

/// By the clock of any machine that runs this, that was decades ago.
const EXPIRES: u64 = 1_000_000_000;
const LAYOUT: &str = "/v1/venues/hall/layout?directory=true&site=true";
const RELEASE: &str = "/v1/venues/hall/locate/release";

fn layout() -> Layout {
    let place = |x: u8| Place {
        x: x.into(),
        y: 0.0,
        floor: None,
        building: None,
    };
    Layout {
        version: Default::default(),
        neighbours: 1,
        access_points: vec!["a".into(), "b".into()],
        places: (0..4).map(place).collect(),
    }
}

fn stock_up(phone: &Phone, fixes: u8) -> Venue {
    let stock = Stock::new(&phone.client, "hall");
    let venue = &stock.replace_map(&wire::encode(&layout())).unwrap().venue;
    for number in 0..fixes {
        let blank = ([number; 16], EXPIRES, [number; 32], ["", "", "", ""]);
        let expires = EXPIRES + u64::from(number);
        stock.put(Item::Fix, venue, expires, &blank).unwrap();
    }
    phone.client.venue("hall").unwrap()
}

fn locate(venue: &Venue) -> Operation<Located> {
    venue.locate(vec![("a".into(), -60.0)])
}

fn date(unix_time: u64) -> String {
    httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs(unix_time))
}

fn unchanged() -> Fate {
    Fate::reply(304, "")
}

/// Takes `prepare` past its token and its request for the layout.
fn begin_preparing(venue: &Venue, fixes: i64) -> (Steps, Step) {
    let steps = venue.prepare(fixes, 1).steps;
    let mut step = steps.resume(None).unwrap();
    if matches!(step, Step::Token) {
        step = steps.resume(Some(Outcome::Text("token".into()))).unwrap();
    }
    assert!(matches!(step, Step::Send(_)));
    let reply = crate::Response {
        status: 200,
        headers: Vec::new(),
        body: wire::encode(&layout()),
    };
    let step = steps.resume(Some(Outcome::Reply(reply))).unwrap();
    (steps, step)
}

#[test]
fn offline_no_stock_is_spent() {
    let mut phone = Phone::new();
    let venue = stock_up(&phone, 2);
    for _ in 0..3 {
        let result = phone.play(locate(&venue), repeat_with(Fate::offline));
        assert!(matches!(result, Err(Error::Unavailable(_))));
    }
    assert_eq!((phone.paths()[0], venue.stock().unwrap()), (RELEASE, 2));
}

#[test]
fn a_fix_is_spent_if_any_attempt_may_have_left() {
    for lost in 0..3 {
        let mut phone = Phone::new();
        let venue = stock_up(&phone, 2);
        let fate = |attempt| match attempt == lost {
            true => Fate::no_reply().cut_after(0.0),
            false => Fate::offline(),
        };
        assert!(phone.play(locate(&venue), (0..).map(fate)).is_err());
        assert_eq!(venue.stock().unwrap(), 1);
    }
}

#[test]
fn a_call_that_is_closed_spends_only_what_the_host_was_given() {
    let phone = Phone::new();
    let venue = stock_up(&phone, 2);
    let steps = locate(&venue).steps;
    assert!(matches!(steps.resume(None), Ok(Step::Token)));
    assert_eq!(venue.stock().unwrap(), 1);
    steps.close();
    assert_eq!(venue.stock().unwrap(), 2);

    let steps = locate(&venue).steps;
    steps.resume(None).unwrap();
    let token = Outcome::Text("token".into());
    assert!(matches!(steps.resume(Some(token)), Ok(Step::Send(_))));
    steps.close();
    assert_eq!(venue.stock().unwrap(), 1);
}

#[test]
fn a_portal_or_a_dead_spot_takes_one_fix_however_often_the_app_asks() {
    for fate in [|| Fate::page(200), Fate::no_reply] {
        let mut phone = Phone::new();
        let venue = stock_up(&phone, 5);
        for _ in 0..3 {
            let result = phone.play(locate(&venue), repeat_with(fate));
            assert!(matches!(result, Err(Error::Unavailable(_))));
        }
        assert_eq!(venue.stock().unwrap(), 4);

        phone.requests.clear();
        let script = [unchanged(), Fate::problem(429, "quota-exceeded")];
        assert!(phone.play(locate(&venue), script).is_err());
        assert_eq!(phone.paths(), [LAYOUT, RELEASE]);
    }
}

#[test]
fn stock_expires_by_the_platforms_date_and_not_the_phones() {
    let mut phone = Phone::new();
    let venue = stock_up(&phone, 5);
    assert_eq!(venue.stock().unwrap(), 5);
    let date = date(EXPIRES - 60);
    let prepared = phone.play(venue.prepare(5, 1), [unchanged().header("Date", &date)]);
    assert_eq!(prepared.unwrap(), 5);
    phone.wait(59.0);
    assert_eq!(venue.stock().unwrap(), 5);
    phone.wait(2.0);
    assert_eq!(venue.stock().unwrap(), 3);
}

#[test]
fn one_refusal_shows_all_that_has_expired() {
    let mut phone = Phone::new();
    let venue = stock_up(&phone, 5);
    let void = Fate::problem(409, "void-entry").header("Date", &date(EXPIRES + 60));
    assert!(
        phone
            .play(locate(&venue), [void, Fate::problem(429, "quota-exceeded")])
            .is_err()
    );
    assert_eq!(phone.paths(), [RELEASE, "/v1/venues/hall/locate/open"]);
}

#[test]
fn a_portals_date_expires_nothing() {
    let mut phone = Phone::new();
    let venue = stock_up(&phone, 5);
    let page = || Fate::page(200).header("Date", &date(2 * EXPIRES));
    assert!(phone.play(venue.prepare(5, 1), repeat_with(page)).is_err());
    assert_eq!(venue.stock().unwrap(), 5);
}

/// A phone that has a link and a ticket, both of which expire at `EXPIRES`.
fn tiled_phone() -> (Phone, Venue) {
    let mut phone = Phone::new();
    let plain = veilway_protocols::locate::Venue::new(layout()).unwrap();
    let tiles = Tiler::new(vec![vec![(0, 0.5)]; 4], 2).unwrap().tiles(1, 64);
    let tiled = TiledMap::new(&plain, tiles).unwrap();
    let directory = Some(tiled.venue().directory());
    let (entry, expires, secret) = ([1; 16], EXPIRES, &[2; 32]);
    let ticket = || {
        tiled.ticket(Issued {
            entry,
            expires,
            secret,
        })
    };
    let script = [
        Fate::reply(
            200,
            [wire::encode(&layout()), wire::encode(&directory)].concat(),
        )
        .header("Date", &date(EXPIRES - 10_000)),
        Fate::reply(200, link::platform::open((entry, expires), secret, false)),
        Fate::reply(200, [1]),
        Fate::problem(429, "quota-exceeded"),
    ];
    let venue = phone.client.without_post_quantum().venue("hall").unwrap();
    assert!(phone.play(locate(&venue), script).is_err());
    let stock = Stock::new(&phone.client, "hall");
    stock.put_ticket(&plain, ticket()).unwrap();
    phone.requests.clear();
    (phone, venue)
}

fn transfer_number(request: &crate::Request) -> u32 {
    match wire::decode::<messages::Request>(&request.body)
        .unwrap()
        .step
    {
        messages::Step::Query { transfer, .. } => transfer.number,
        _ => panic!("it is no query"),
    }
}

#[test]
fn offline_neither_the_ticket_nor_a_number_of_the_link_is_spent() {
    let (mut phone, venue) = tiled_phone();
    for _ in 0..3 {
        assert!(
            phone
                .play(locate(&venue), repeat_with(Fate::offline))
                .is_err()
        );
    }
    assert!(
        phone
            .requests
            .iter()
            .all(|one| transfer_number(&one.1) == 1)
    );
}

#[test]
fn the_link_has_moved_on_before_a_query_leaves() {
    let (mut phone, venue) = tiled_phone();
    let store = &phone.client.clone().shared.store;
    let stored = || wire::encode(&store.read::<Link>("link").unwrap().unwrap());
    let before = stored();
    let result = phone.run(locate(&venue), |_, _| {
        let kept = before.iter().zip(stored()).filter(|(a, b)| *a == b);
        assert!(kept.count() < before.len() / 50);
        Fate::no_reply().cut_after(0.0)
    });
    assert!(matches!(result, Err(Error::Unavailable(_))));
    assert!(
        phone
            .requests
            .iter()
            .all(|one| one.1.body == phone.requests[0].1.body)
    );
    assert_ne!(stored(), before);
}

#[test]
fn a_link_that_has_expired_is_replaced_with_no_query() {
    let (mut phone, venue) = tiled_phone();
    phone.wait(10_001.0);
    let refusal = Fate::problem(429, "quota-exceeded");
    assert!(phone.play(locate(&venue), [refusal]).is_err());
    assert_eq!(phone.paths(), ["/v1/link/open"]);
}

#[test]
fn a_call_waits_for_the_link_as_long_as_its_patience() {
    let (mut phone, venue) = tiled_phone();
    let first = locate(&venue).steps;
    assert!(matches!(first.resume(None), Ok(Step::Send(_))));
    let result = phone.play(locate(&venue), []);
    assert!(matches!(result, Err(Error::Unavailable(cause)) if cause.contains("link")));
    assert!((30.0..31.0).contains(&phone.time()));

    first.close();
    let refusal = Fate::problem(429, "quota-exceeded");
    assert!(phone.play(locate(&venue), [refusal]).is_err());
    assert_eq!(phone.paths(), ["/v1/venues/hall/locate/ticket"]);
}

#[test]
fn calls_to_prepare_take_turns() {
    let phone = Phone::new();
    let venue = stock_up(&phone, 0);
    let (first, step) = begin_preparing(&venue, 10);
    assert!(matches!(step, Step::Progress { done: 0, .. }));
    let [(small, _), (large, _)] = [2, 10].map(|fixes| begin_preparing(&venue, fixes));
    assert!(matches!(small.resume(None), Ok(Step::Wait(_))));
    assert!(matches!(large.resume(None), Ok(Step::Wait(_))));

    stock_up(&phone, 2);
    assert!(matches!(small.resume(None), Ok(Step::Progress { .. })));
    assert!(matches!(small.resume(None), Ok(Step::Done)));

    first.close();
    let step = large.resume(None);
    assert!(matches!(step, Ok(Step::Progress { done: 2, .. })));
    let stock = Stock::new(&phone.client, "hall");
    assert!(stock.try_turn().unwrap().is_none());
}
