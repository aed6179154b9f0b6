//! The two circuits. Each side's inputs go slot by slot.

use veilway_circuits::{Builder, Circuit, Wire, index_bits};

/// The bits of a coordinate, and of a reach.
pub(super) const BITS: usize = 16;

/// Whether a meeting can be near this place, the place, and the reach from it.
struct End {
    is_usable: Wire,
    point: [Vec<Wire>; 2],
    reach: Vec<Wire>,
}

/// A distance with a top bit that is set if the meeting is impossible, and the meeting's number.
type Candidate = (Vec<Wire>, Vec<Wire>);

/// Outputs, for each slot, whether both are free.
pub fn availability(slots: usize) -> Circuit {
    let mut builder = Builder::new();
    let [host, guest] = [(); 2].map(|()| builder.input_word(slots));
    let both = Vec::from_iter(
        host.into_iter()
            .zip(guest)
            .map(|(host, guest)| builder.and(host, guest)),
    );
    builder.finish(&both)
}

/// Outputs whether any meeting is possible, and then the nearest, with ties to the earliest: the
/// guest's end, the host's end and the slot. Distances are along a grid, and are not output.
pub fn nearest(slots: usize) -> Circuit {
    let mut builder = Builder::new();
    let [hosts, guests] = [(); 2].map(|()| {
        Vec::from_iter((0..2 * slots).map(|_| End {
            is_usable: builder.input(),
            point: [(); 2].map(|()| builder.input_word(BITS)),
            reach: builder.input_word(BITS),
        }))
    });
    let width = 2 + index_bits(slots);
    let mut candidates = Vec::from_iter((0..4 * slots).map(|number| {
        let (host, guest) = (&hosts[number / 2], &guests[number / 4 * 2 + number % 2]);
        let bits = (0..width).map(|bit| Wire::constant(number >> bit & 1 == 1));
        (score(&mut builder, host, guest), bits.collect())
    }));
    while candidates.len() > 1 {
        candidates = Vec::from_iter(candidates.chunks(2).map(|pair| nearer(&mut builder, pair)));
    }
    let (score, number) = &candidates[0];
    let found = !score[BITS + 1];
    let outputs = [vec![found], builder.mask(found, number)].concat();
    builder.finish(&outputs)
}

fn score(builder: &mut Builder, host: &End, guest: &End) -> Vec<Wire> {
    // |a − b| is a − b with its bits flipped if it is negative, plus one in that case.
    let [(north, one), (east, other)] = [0, 1].map(|axis| {
        let inverted = Vec::from_iter(guest.point[axis].iter().map(|&bit| !bit));
        let difference = builder.add_shallow(&host.point[axis], &inverted, Wire::TRUE);
        let is_negative = !difference[BITS];
        (
            builder.xor_words(&difference[..BITS], &[is_negative; BITS]),
            is_negative,
        )
    });
    // These chains run side by side, each a layer behind the last, so they need no shallow forms.
    let sum = builder.add_with_carry(&north, &east, one);
    let mut distance = builder.add_with_carry(&sum, &[Wire::FALSE; BITS + 1], other);
    let reach = builder.add_with_carry(&host.reach, &guest.reach, Wire::FALSE);
    let is_too_far = builder.less_than(&reach, &distance[..=BITS]);
    let are_usable = builder.and(host.is_usable, guest.is_usable);
    distance[BITS + 1] = !builder.and(are_usable, !is_too_far);
    distance
}

fn nearer(builder: &mut Builder, pair: &[Candidate]) -> Candidate {
    let [first, second] = pair else {
        return pair[0].clone();
    };
    let is_second = builder.less_than_shallow(&second.0, &first.0);
    (
        builder.select(is_second, &second.0, &first.0),
        builder.select(is_second, &second.1, &first.1),
    )
}
