//! What an intersection shows, beyond the common numbers.

use veilway_protocols::contacts::circuit::{input, sort_compare_shuffle};
use veilway_protocols::contacts::{Numbers, oprf};
use veilway_protocols::session::Role;

const SIZE: usize = 8;
const BITS: usize = 8;

fn outputs(books: [&[u64]; 2], seeds: [u8; 2]) -> Vec<u8> {
    let inputs = [Role::Host, Role::Guest].map(|role| {
        let numbers = Numbers(books[role as usize].to_vec().into());
        input(&numbers, SIZE, BITS, role, &[seeds[role as usize]; 32]).to_vec()
    });
    let bits = sort_compare_shuffle(SIZE, BITS).evaluate_plain(&inputs.concat());
    let word = |bits: &[bool]| bits.iter().rfold(0, |high, &bit| high << 1 | u8::from(bit));
    bits.chunks(BITS).map(word).collect()
}

#[test]
fn either_sides_shuffle_alone_puts_a_number_anywhere() {
    for side in 0..2 {
        let mut counts = [0; SIZE];
        for seed in 0..=255 {
            let mut seeds = [0; 2];
            seeds[side] = seed;
            let mut found = outputs([&[3, 9, 20], &[1, 9]], seeds);
            counts[found.iter().position(|&word| word == 9).unwrap()] += 1;
            found.retain(|&word| word != 0);
            assert_eq!(found, [9]);
        }
        assert!(
            counts.iter().all(|count| (14..=52).contains(count)),
            "{counts:?}"
        );
    }
}

#[test]
fn a_side_that_does_not_sort_gets_nothing() {
    for cheat in [[9, 3], [9, 9]] {
        assert_eq!(outputs([&cheat, &[3, 9]], [1, 2]), [0; SIZE]);
        assert_eq!(outputs([&[3, 9], &cheat], [1, 2]), [0; SIZE]);
    }
}

#[test]
fn a_side_that_gives_the_others_dummies_cannot_count_them() {
    assert_eq!(
        outputs([&[3], &[240, 242, 244, 246, 248, 250, 252, 254]], [1, 2]),
        [0; SIZE]
    );
}

#[test]
fn a_side_that_echoes_the_oprf_shares_nothing() {
    let numbers = Numbers(vec![3, 9].into());
    for (server, expected) in [(Role::Guest, &[3, 9][..]), (Role::Host, &[])] {
        let (query, message) = oprf::Query::new(&numbers, Role::Host, SIZE, &[1; 32]);
        let answer = oprf::answer(&numbers, server, SIZE, &message, SIZE, &[2; 32]).unwrap();
        assert_eq!(query.finish(&answer, SIZE).unwrap(), expected);
    }
}
