//! Two devices on simulated links, each with a clock of its own.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};

use veilway_protocols::envelope::{Identity, XWingKey};
use veilway_protocols::session::deal::{self, Plan};
use veilway_protocols::session::messages::{Admitted, Step};
use veilway_protocols::session::{Greeting, Hello, Role, kem};
use veilway_protocols::wire;

use super::{RunOptions, meeting_days};
use crate::simulation::{Fate, Phone};
use crate::{Error, Request, Result, Source, defaults};

const SECRET: [u8; 32] = [1; 32];
const MEGABIT: f64 = 125_000.0;
const GIGABIT: f64 = 1_000.0 * MEGABIT;

/// A round's message, and when it reached the relay.
type Post = (f64, Vec<u8>);

/// The platform, as one device reaches it.
struct Platform {
    bytes_per_second: f64,
    /// From this round on, the device is offline.
    last_round: u32,
    plan: Option<Plan>,
    guest_key: Arc<OnceLock<XWingKey>>,
    /// The round, and the other side's post in it.
    round: Option<(u32, Option<Post>)>,
    to_peer: Sender<Post>,
    from_peer: Receiver<Post>,
}

impl Platform {
    fn pair(rates: [f64; 2]) -> [Self; 2] {
        let ((to_guest, from_host), (to_host, from_guest)) = (channel(), channel());
        let guest_key = Arc::default();
        let end = |bytes_per_second, to_peer, from_peer| Self {
            bytes_per_second,
            last_round: u32::MAX,
            plan: None,
            guest_key: Arc::clone(&guest_key),
            round: None,
            to_peer,
            from_peer,
        };
        [
            end(rates[0], to_guest, from_guest),
            end(rates[1], to_host, from_host),
        ]
    }

    fn serve(&mut self, request: &Request, now: f64) -> Fate {
        let upload = request.body.len() as f64 / self.bytes_per_second;
        let (held, body) = match request.url.split_once("/relay/") {
            Some((_, query)) => {
                let (round, hold) = query.split_once("?wait=").unwrap();
                let round = round.parse().unwrap();
                if round >= self.last_round {
                    return Fate::offline();
                }
                self.relay(round, (now + upload, request.body.to_vec()), hold)
            }
            None => (0.0, self.step(wire::decode(&request.body).unwrap())),
        };
        let download = body.len() as f64 / self.bytes_per_second;
        // The system's buffers hide the upload.
        let fate = Fate::reply(if body.is_empty() { 204 } else { 200 }, body);
        fate.after(upload + held).downloaded_in(download)
    }

    fn relay(&mut self, round: u32, post: Post, hold: &str) -> (f64, Vec<u8>) {
        let (arrival, hold) = (post.0, hold.parse().unwrap());
        if self.round.as_ref().is_none_or(|(last, _)| *last != round) {
            let _ = self.to_peer.send(post);
            self.round = Some((round, self.from_peer.recv().ok()));
        }
        match &self.round {
            Some((_, Some((time, theirs)))) if *time <= arrival + hold => {
                ((time - arrival).max(0.0), theirs.clone())
            }
            _ => (hold, Vec::new()),
        }
    }

    fn step(&mut self, step: Step) -> Vec<u8> {
        let dealer = Identity::new(&SECRET);
        if let Step::XWingJoin { x_wing_key, .. } = &step {
            self.guest_key.get_or_init(|| x_wing_key.clone());
        }
        match step {
            Step::XWingDeal { order, x_wing_key } => {
                self.plan = Some(order.plan);
                let keys = [Some(&x_wing_key), self.guest_key.get()];
                deal::deal(&dealer, &order, keys, [0; 16], &SECRET, &[]).unwrap()
            }
            Step::Triples { piece, .. } => {
                deal::piece(&self.plan.unwrap(), &SECRET, piece.into()).unwrap()
            }
            _ => wire::encode(&Admitted {
                session: [0; 16],
                ticket: "ticket".into(),
                dealer_key: dealer.address.signing_key,
            }),
        }
    }
}

fn options() -> RunOptions {
    RunOptions {
        wait: defaults::WAIT,
        allow_semi_honest: true,
        trusted_cards: Vec::new(),
    }
}

/// Each side's common numbers, and its time. The sides have `size` numbers, and share one.
fn compare_contacts(
    mut platforms: [Platform; 2],
    size: i64,
    triples: Source,
) -> [(Result<Vec<String>>, f64); 2] {
    let (mut host, guest) = (Phone::new(), Phone::new());
    let inviting = host.client.invite_contacts(true, Some(size), triples);
    let invited = host.run(inviting, |request, now| platforms[0].serve(request, now));
    let invited = invited.unwrap();
    let accepted = guest.client.invitation(&invited.link()).unwrap();
    let [hosts, guests] = platforms;
    let sides = [(host, invited, hosts, 1), (guest, accepted, guests, -1)];
    let threads = sides.map(|(mut phone, session, mut platform, sign)| {
        let numbers = (0..size).map(|at| format!("+{}", 12_125_555_000 + sign * at));
        let call = session.common_numbers(numbers.collect(), options());
        std::thread::spawn(move || {
            let result = phone.run(call, |request, now| platform.serve(request, now));
            (result, phone.time())
        })
    });
    threads.map(|thread| thread.join().unwrap())
}

#[test]
fn a_peer_that_is_still_transferring_has_not_left() {
    // Dealt triples are the host's download, here in several pieces. The others go both ways.
    for (size, triples) in [(256, Source::Authenticated), (128, Source::Ot)] {
        for rates in [[MEGABIT, GIGABIT], [GIGABIT, MEGABIT]] {
            let sides = compare_contacts(Platform::pair(rates), size, triples);
            for (common, time) in sides {
                assert_eq!(common.unwrap(), ["+12125555000"]);
                assert!(rates[0] == GIGABIT || time > 60.0, "the test is too easy");
            }
        }
    }
}

#[test]
fn a_peer_that_has_left_is_missed_after_patience() {
    let mut platforms = Platform::pair([MEGABIT; 2]);
    platforms[1].last_round = 5;
    let [(host, time), (guest, _)] = compare_contacts(platforms, 2, Source::Authenticated);
    assert!(matches!(host, Err(Error::PeerLeft(_))));
    assert!(matches!(guest, Err(Error::Unavailable(_))));
    assert!((30.0..35.0).contains(&time), "it took {time} s");
}

#[test]
fn the_first_input_goes_under_keys_that_take_the_ml_kem_secret() {
    let ([mut platform, relay], mut host) = (Platform::pair([GIGABIT; 2]), Phone::new());
    let inviting = host.client.invite_match(1, 1);
    let session = (host.run(inviting, |request, now| platform.serve(request, now))).unwrap();
    let call = session.product(vec![1], options());
    let hosting = std::thread::spawn(move || host.run(call, |one, now| platform.serve(one, now)));

    let swap = move |message| {
        relay.to_peer.send((0.0, message)).unwrap();
        relay.from_peer.recv().unwrap().1
    };
    let hello = Hello {
        identity_key: [0; 32],
        size: 0,
        is_post_quantum: true,
    };
    let (greeting, sent) = Greeting::new(&session.invitation, Role::Guest, hello, &SECRET);
    let mut channel = greeting.finish(&swap(sent)).unwrap().0;
    // Each round's message ends with whether more is to come.
    let mut offer = channel.open(1, &swap(channel.seal(1, &[0]))).unwrap();
    offer.pop();
    let (secret, answer) = kem::answer(&offer, &SECRET).unwrap();
    swap(channel.seal(2, &[&answer[..], &[0]].concat()));
    let input = swap(b"nonsense".into());
    assert!(channel.open(3, &input).is_err());
    channel.mix(secret);
    assert!(channel.open(3, &input).is_ok());
    assert!(matches!(hosting.join().unwrap(), Err(Error::Aborted(_))));
}

#[test]
fn a_day_on_which_the_clocks_change_has_its_true_length() {
    const HOUR: i64 = 3_600;
    let hours = |change: i64| {
        let offset_at = |time| if time < 26 * HOUR { 0 } else { change * HOUR };
        let days = meeting_days([0, 2], [0, 0], offset_at).unwrap();
        Vec::from_iter(days.iter().map(|day| (day.end - day.start) / HOUR))
    };
    assert_eq!([hours(1), hours(-1)], [[24, 23, 24], [24, 25, 24]]);
}
