//! Whole transfers, honest and cheating.

use std::collections::HashSet;

use veilway_blocks::{Block, Prg};

use crate::request::Request;
use crate::{Error, Receiver, Sender, product_bytes, request_bytes};

fn parties(seed: u8) -> (Sender, Receiver) {
    let sender = Sender::new(&[seed; 32]);
    let receiver = Receiver::new(&[!seed; 32], &sender.offer()).unwrap();
    (sender, receiver)
}

fn choices(count: usize) -> Vec<bool> {
    Vec::from_iter(
        Prg::new(Block::ZERO)
            .blocks(count)
            .into_iter()
            .map(Block::lsb),
    )
}

#[test]
fn the_receiver_gets_the_labels_that_it_chose() {
    let ((sender, receiver), offset) = (parties(1), Block::from(0x1234_5678_9abc));
    for (round, count) in (0..).zip([0, 1, 127, 128, 129, 6060]) {
        let choices = choices(count);
        let (request, keys) = receiver.extend(round, &choices);
        assert_eq!(request.len(), request_bytes(count));
        let mut reply = Vec::new();
        let sender_keys = sender.extend(round, count, &request).unwrap();
        let zeros = sender_keys.send_labels(offset, &mut reply);
        let chosen = (zeros.iter().zip(choices)).map(|(&zero, bit)| zero ^ offset.times(bit));
        assert_eq!(keys.receive_labels(&reply).unwrap(), Vec::from_iter(chosen));
    }
}

#[test]
fn shares_add_up_to_the_plain_product() {
    let (sender, receiver) = parties(2);
    for (round, (rows, columns)) in (0..).zip([(1, 1), (7, 16), (8, 17), (41, 100), (530, 33)]) {
        let mut prg = Prg::new([round; 16].into());
        let mut nibbles = |count| {
            let blocks = prg.blocks(count).into_iter();
            Vec::from_iter(blocks.map(|block| block.to_bytes()[0] % 16))
        };
        let vector = nibbles(columns);
        let dense = Vec::from_iter((0..rows).map(|_| nibbles(columns)));
        let sparse = |row: &Vec<u8>| {
            (0..)
                .zip(row.clone())
                .filter(|&(_, value)| value > 0)
                .collect()
        };
        let matrix = Vec::from_iter(dense.iter().map(sparse));

        let bits = vector
            .iter()
            .flat_map(|f| (0..4).map(move |bit| f >> bit & 1 == 1));
        let (request, keys) = receiver.extend(round, &Vec::from_iter(bits));
        let sender_keys = || sender.extend(round, 4 * columns, &request).unwrap();
        let mut reply = Vec::new();
        let ours = sender_keys().send_product(&matrix, &mut reply);
        assert_eq!(reply.len(), product_bytes(rows, columns));
        let theirs = keys.receive_product(rows, &reply).unwrap();
        for (row, (ours, theirs)) in dense.iter().zip(ours.iter().zip(theirs)) {
            let product: u32 = row.iter().zip(&vector).map(|(v, f)| u32::from(v * f)).sum();
            assert_eq!(u32::from(ours + theirs) % 2048, product % 2048);
        }
    }
}

#[test]
fn an_inconsistent_matrix_is_refused() {
    for seed in 0..8 {
        let (sender, receiver) = parties(seed);
        let request = receiver.extend_inconsistent(0, &choices(300));
        assert_eq!(
            sender.extend(0, 300, &request).err(),
            Some(Error::Inconsistent)
        );
    }
}

#[test]
fn a_request_is_bound_to_its_round_and_its_offer() {
    let (sender, receiver) = parties(3);
    let (request, _) = receiver.extend(0, &choices(10));
    assert_eq!(
        sender.extend(1, 10, &request).err(),
        Some(Error::Inconsistent)
    );
    assert_eq!(
        parties(4).0.extend(0, 10, &request).err(),
        Some(Error::Inconsistent)
    );
}

#[test]
fn malformed_messages_are_refused() {
    let (sender, receiver) = parties(5);
    let (mut request, _) = receiver.extend(0, &choices(10));
    assert!(matches!(
        sender.extend(0, 10, &request[1..]),
        Err(Error::Length { .. })
    ));
    for byte in [0, 0xff] {
        request[..32].fill(byte);
        assert_eq!(
            sender.extend(0, 10, &request).err(),
            Some(Error::InvalidPoint)
        );
        let offer = [byte; crate::OFFER_BYTES];
        assert_eq!(
            Receiver::new(&[0; 32], &offer).err(),
            Some(Error::InvalidPoint)
        );
    }
}

/// With shared streams, the two matrices would differ by the choices alone, alike in every column.
#[test]
fn rounds_share_no_stream() {
    let (_, receiver) = parties(6);
    let [first, second] = [0, 1].map(|round| receiver.extend(round, &[false; 128]).0);
    let matrices = [&first, &second].map(|request| Request::parse(request, 128).unwrap().matrix);
    let pairs = matrices[0].iter().zip(matrices[1]);
    let differences =
        pairs.map(|(left, right)| (Block::from(*left) ^ Block::from(*right)).to_bytes());
    assert_eq!(HashSet::<_>::from_iter(differences).len(), 2 * 128);
}

#[test]
fn the_check_hides_the_choices() {
    let (request, _) = parties(7).1.extend(0, &[false; 128]);
    assert_ne!(
        Request::parse(&request, 128).unwrap().choices_hash,
        Block::ZERO
    );
}

/// Unhashed, every pair of keys would differ by the sender's one secret.
#[test]
fn keys_are_hashed() {
    let ((sender, receiver), mut reply) = (parties(8), Vec::new());
    let keys = sender
        .extend(0, 200, &receiver.extend(0, &choices(200)).0)
        .unwrap();
    keys.send_labels(Block::ZERO, &mut reply);
    assert_eq!(
        HashSet::<_>::from_iter(reply.chunks(Block::BYTES)).len(),
        200
    );
}
