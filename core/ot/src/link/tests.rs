//! Whole links, honest and cheating.

use veilway_blocks::Block;

use super::{ReceiverLink, SenderLink, SetUp, offer, request_bytes};
use crate::{Error, OFFER_BYTES};

const CHOICES: [bool; 3] = [true, false, true];

fn set_up(is_post_quantum: bool) -> SetUp<'static> {
    SetUp {
        name: &[1; 16],
        is_post_quantum,
    }
}

fn link(is_post_quantum: bool, alter: impl FnOnce(&mut [u8])) -> (SenderLink, ReceiverLink) {
    let set_up = set_up(is_post_quantum);
    let offer = offer(set_up, &[2; 32]);
    let (receiver, mut answer) = ReceiverLink::new(set_up, &[3; 32], &offer).unwrap();
    alter(&mut answer);
    let sender = SenderLink::new(set_up, &[2; 32], &answer).unwrap();
    (sender, receiver)
}

#[test]
fn each_request_gives_the_labels_that_were_chosen() {
    for is_post_quantum in [false, true] {
        let (mut sender, mut receiver) = link(is_post_quantum, |_| ());
        for count in [0, 1, 128, 336] {
            let choices = Vec::from_iter((0..count).map(|at: u32| at.count_ones() % 2 == 1));
            let (request, keys) = receiver.extend(b"step", &[4; 32], &choices);
            assert_eq!(request.len(), request_bytes(choices.len()));
            let (offset, mut reply) = (Block::from(77), Vec::new());
            let offered = sender.extend(b"step", choices.len(), &request).unwrap();
            let zeros = offered.send_labels(offset, &mut reply);
            let chosen = (zeros.iter().zip(choices)).map(|(&zero, bit)| zero ^ offset.times(bit));
            assert_eq!(keys.receive_labels(&reply).unwrap(), Vec::from_iter(chosen));

            sender = SenderLink::from_bytes(&sender.to_bytes()).unwrap();
            receiver = ReceiverLink::from_bytes(receiver.as_bytes()).unwrap();
            sender.advance();
            receiver.advance();
        }
    }
}

#[test]
fn a_request_is_bound_to_its_context_its_bytes_and_its_turn() {
    let (mut sender, receiver) = link(false, |_| ());
    let (request, _) = receiver.extend(b"step", &[4; 32], &CHOICES);
    let failure = Some(Error::Inconsistent);
    assert_eq!(sender.extend(b"other", 3, &request).err(), failure);
    for at in [0, 16, request.len() - 33, request.len() - 1] {
        let mut altered = request.clone();
        altered[at] ^= 1;
        assert_eq!(sender.extend(b"step", 3, &altered).err(), failure);
    }
    sender.advance();
    assert_eq!(sender.extend(b"step", 3, &request).err(), failure);
}

#[test]
fn keys_that_serve_twice_give_unrelated_matrices() {
    let (_, receiver) = link(false, |_| ());
    let [first, second] = [4, 5].map(|seed| receiver.extend(b"", &[seed; 32], &CHOICES).0);
    let same = first.iter().zip(&second).filter(|(a, b)| a == b).count();
    assert!(same < first.len() / 100);
}

#[test]
fn a_probe_passes_just_where_it_guesses_the_offset() {
    let (sender, receiver) = link(false, |_| ());
    let passes = |column| (sender.extend(b"", 3, &receiver.probe(b"", &CHOICES, column))).is_ok();
    let learned = (0..128).map(|column| u128::from(!passes(column)) << column);
    assert_eq!(learned.sum::<u128>().to_le_bytes(), sender.to_bytes()[..16]);
}

#[test]
fn ml_kem_enters_every_key() {
    let [curve, both] = [false, true].map(|is_post_quantum| link(is_post_quantum, |_| ()).1);
    let [curve, both] = [&curve, &both].map(|link| link.as_bytes().chunks(32));
    assert!(curve.zip(both).all(|(curve, both)| curve != both));
}

#[test]
fn a_bad_ciphertext_shows_only_in_the_check() {
    let (sender, receiver) = link(true, |answer| answer[40] ^= 1);
    let (request, _) = receiver.extend(b"", &[4; 32], &CHOICES);
    assert_eq!(
        sender.extend(b"", 3, &request).err(),
        Some(Error::Inconsistent)
    );
}

#[test]
fn an_offer_without_valid_ml_kem_keys_is_refused() {
    let refusal = |offer: &[u8]| ReceiverLink::new(set_up(true), &[3; 32], offer).err();
    let mut offer = offer(set_up(true), &[2; 32]);
    let classical = refusal(&offer[..OFFER_BYTES]);
    assert!(matches!(classical, Some(Error::Length { .. })));
    offer[OFFER_BYTES..][..2].fill(0xff);
    assert_eq!(refusal(&offer), Some(Error::InvalidKey));
}
