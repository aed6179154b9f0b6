//! A login by OT at 128 values, with the link's keys opened and sealed at each transfer.

use veilway_protocols::face::messages::{Request, Step};
use veilway_protocols::face::ot::device::Multiplying;
use veilway_protocols::face::ot::enrolment::{self, Sharing};
use veilway_protocols::face::ot::{DeviceKey, platform};
use veilway_protocols::link::device::Link;
use veilway_protocols::link::platform::LinkKeys;
use veilway_protocols::{EntryId, Error, Result, Seed, sealing, wire};

use crate::face::{VALUES, sample};
use crate::{Figures, seconds, tiled};

/// Every entry has the same secret here, which costs the same and is safe nowhere else.
const ENTRY: (EntryId, &Seed) = ([0; 16], &[1; 32]);

struct Platform {
    key: [u8; 32],
    link: Vec<u8>,
}

impl Platform {
    fn next_keys(&mut self) -> Result<LinkKeys> {
        let keys = LinkKeys::open(ENTRY.1, &self.link, 1)?;
        self.link = keys.seal(ENTRY.1);
        Ok(keys)
    }

    fn answer(&mut self, request: &[u8]) -> Result<Vec<u8>> {
        let Request { user, step } = wire::decode(request)?;
        match step {
            Step::Share { transfer, .. } => {
                enrolment::share(ENTRY, VALUES, &self.next_keys()?, &transfer)
            }
            Step::Multiply {
                profile,
                nonce,
                transfer,
                signature,
            } => {
                let transfer = (&self.next_keys()?, &transfer);
                let enrolled = platform::Enrolled {
                    key: &self.key,
                    profile: &profile,
                    seed: ENTRY.1,
                    values: VALUES,
                };
                platform::multiply(&enrolled, ENTRY, (user, nonce), transfer, signature)
            }
            Step::Compare {
                continuation,
                cross_terms,
                transfer,
                ..
            } => {
                let transfer = (&self.next_keys()?, &transfer);
                platform::compare(ENTRY, 1_000, transfer, continuation, cross_terms)
            }
            Step::Decide {
                continuation,
                evidence,
                ..
            } => Ok(vec![
                platform::decide(ENTRY.1, continuation, evidence)?.into(),
            ]),
            _ => Err(Error::Malformed),
        }
    }
}

fn store_and_read(link: &mut Link) -> Result<()> {
    let stored = sealing::seal(&[4; 32], &wire::encode(link));
    *link = wire::decode(&sealing::open(&[4; 32], &stored)?)?;
    Ok(())
}

pub fn run() -> Result<Figures> {
    let ((model, embedding), key) = (sample(), DeviceKey([2; 32].into()));
    let (mut link, sealed) = tiled::link(true)?;
    let mut platform = Platform {
        key: key.public_key(),
        link: sealed,
    };
    let mut enrol = || -> Result<_> {
        let who = ("user", ENTRY.0);
        let (state, request) = Sharing::new((&key, &model), who, &embedding, &mut link, &[3; 32])?;
        store_and_read(&mut link)?;
        Ok(state.finish(&platform.answer(&request)?)?.1)
    };
    let enrolment = seconds(101, || drop(enrol().unwrap()));
    let template = enrol()?;

    let mut log_in = || -> Result<_> {
        let (probe, who) = (model.encode_probe(&embedding)?, ("user", "nonce"));
        let (state, request) =
            Multiplying::new((&key, &template), who, &probe, &mut link, &[3; 32])?;
        store_and_read(&mut link)?;
        let (state, request) = state.next(&platform.answer(&request)?, &mut link, &[3; 32])?;
        store_and_read(&mut link)?;
        let request = state.next(&platform.answer(&request)?)?;
        platform.answer(&request)
    };
    let login = seconds(1001, || assert_eq!(log_in(), Ok(vec![1])));
    Ok(vec![("login", login), ("enrolment", enrolment)])
}
