//! The k nearest rows, from additive shares of their distances.
//!
//! The rows play a knockout tournament, and each match keeps its loser. The ranking is then
//! built from the final downwards. The best k players of a round are among the best k of the next
//! round and the players that the first k − 1 of those beat. So each round only looks up k − 1
//! losers and inserts them. For k = 3 that is about four AND gates per bit of a row: to add, to
//! compare, to swap and to look up.

use crate::lookup::look_up;
use crate::{Builder, Circuit, Wire};

/// The width of an index into `rows` rows. It is at least 1.
pub fn index_bits(rows: usize) -> usize {
    (rows.max(2) - 1).ilog2() as usize + 1
}

/// The circuit that finds the `k` smallest of `rows` shared distances.
///
/// Its inputs are `rows` words of `width` bits from the evaluator, then as many from the garbler.
/// It adds them pairwise mod 2^`width`, and outputs the indices of the `k` smallest sums, or of
/// all if there are fewer: nearest first, ties to the lowest index, each [`index_bits`] wide.
/// Every word is low bit first.
///
/// Time and memory grow with `rows * k * width`, so bound sizes that come from outside.
pub fn top_k(rows: usize, k: usize, width: usize) -> Circuit {
    top_k_of_bins(rows, 0, k, width)
}

/// As [`top_k`], for fewer gates: of each bin of 2^`bin_bits` consecutive rows, only the smallest
/// can be output.
pub fn top_k_of_bins(rows: usize, bin_bits: usize, k: usize, width: usize) -> Circuit {
    let mut builder = Builder::new();
    let shares: Vec<_> = (0..2 * rows).map(|_| builder.input_word(width)).collect();
    let mut players = (0..rows)
        .map(|row| Player {
            distance: builder.add(&shares[row], &shares[rows + row]),
            index: Vec::new(),
        })
        .collect();
    for _ in 0..bin_bits {
        players = play_round(&mut builder, players).0;
    }
    let mut outputs = Vec::new();
    for mut player in rank(&mut builder, players, k) {
        player.index.resize(index_bits(rows), Wire::FALSE);
        outputs.extend(player.index);
    }
    builder.finish(&outputs)
}

#[derive(Clone)]
struct Player {
    distance: Vec<Wire>,
    /// On the way up, the low bits of the row's index: one per round played, since the player's
    /// position in its round implies the others. In a ranking, the whole index.
    index: Vec<Wire>,
}

impl Player {
    /// The word that orders players from different positions in round `round`.
    fn key(&self, round: usize) -> Vec<Wire> {
        [&self.index[round..], &self.distance].concat()
    }
}

/// The best `k` players of one round, in order.
fn rank(builder: &mut Builder, mut players: Vec<Player>, k: usize) -> Vec<Player> {
    let k = k.min(players.len());
    if k == 0 || players.len() == 1 {
        players.truncate(k);
        return players;
    }
    let (round, width) = (players[0].index.len(), players[0].distance.len());
    let (winners, losers) = play_round(builder, players);
    let mut ranking = rank(builder, winners, k);

    let matches: Vec<_> = (ranking.iter().take(k - 1))
        .map(|winner| &winner.index[round + 1..])
        .collect();
    let beaten = look_up(builder, &losers, &matches);
    for (place, word) in beaten.iter().enumerate().rev() {
        let (distance, low_bits) = word.split_at(width);
        let winner = &ranking[place].index;
        let loser = Player {
            distance: distance.to_vec(),
            index: [low_bits, &[!winner[round]], &winner[round + 1..]].concat(),
        };
        let last = insert(builder, &mut ranking[place + 1..], loser, round);
        ranking.push(last);
        ranking.truncate(k);
    }
    ranking
}

/// Matches neighbours. Returns the winners, and each loser's distance and index as one word.
fn play_round(builder: &mut Builder, players: Vec<Player>) -> (Vec<Player>, Vec<Vec<Wire>>) {
    // An odd player out meets a row past the end at the greatest distance. That row ranks after
    // every real one, and its match folds to nothing.
    let bye = Player {
        distance: vec![Wire::TRUE; players[0].distance.len()],
        index: vec![Wire::FALSE; players[0].index.len()],
    };
    let (mut winners, mut losers) = (Vec::new(), Vec::new());
    let mut players = players.into_iter();
    while let Some(mut left) = players.next() {
        let mut right = players.next().unwrap_or_else(|| bye.clone());
        // The left player has the lower index, so it wins ties without a comparison of indices.
        let swapped = builder.compare_and_swap(&mut left.distance, &mut right.distance);
        builder.swap(swapped, &mut left.index, &mut right.index);
        left.index.push(swapped);
        winners.push(left);
        losers.push([right.distance, right.index].concat());
    }
    (winners, losers)
}

/// Inserts `player` into the sorted `ranking`, and returns whoever drops off its end.
fn insert(
    builder: &mut Builder,
    ranking: &mut [Player],
    mut player: Player,
    round: usize,
) -> Player {
    // Comparing with the newcomer, and not with whoever it displaced, lets the comparisons share layers.
    let key = player.key(round);
    for ranked in ranking {
        let moves_down = builder.less_than(&key, &ranked.key(round));
        builder.swap(moves_down, &mut ranked.distance, &mut player.distance);
        builder.swap(moves_down, &mut ranked.index, &mut player.index);
    }
    player
}
