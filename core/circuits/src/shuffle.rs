//! A Beneš network, which puts a power of two of words in any order.

use crate::{Builder, Wire};

/// The switches of a network for `count` words.
pub fn switches(count: usize) -> usize {
    (count / 2) * (2 * count.ilog2() as usize).saturating_sub(1)
}

/// The switches' settings that send word i to `targets[i]`. Memory access depends on the order.
pub fn route(targets: &[usize]) -> Vec<bool> {
    let count = targets.len();
    if count <= 2 {
        return Vec::from_iter((count == 2).then(|| targets[0] == 1));
    }
    let mut sources = vec![0; count];
    for (source, &target) in targets.iter().enumerate() {
        sources[target] = source;
    }
    // Neighbours at either end must take different halves, so each choice forces a cycle of others.
    let mut halves = vec![None; count];
    for mut word in 0..count {
        while halves[word].is_none() {
            (halves[word], halves[word ^ 1]) = (Some(0), Some(1));
            word = sources[targets[word ^ 1] ^ 1];
        }
    }
    let is_lower = |word: usize| halves[word] == Some(1);
    let mut settings = Vec::from_iter((0..count).step_by(2).map(is_lower));
    for lower in [false, true] {
        let words = (0..count).filter(|&word| is_lower(word) == lower);
        settings.extend(route(&Vec::from_iter(words.map(|word| targets[word] / 2))));
    }
    settings.extend(sources.iter().step_by(2).map(|&word| is_lower(word)));
    settings
}

impl Builder {
    /// Reorders `words` by [`switches`] settings from [`route`]. Any settings give some order.
    pub fn permute(&mut self, mut words: Vec<Vec<Wire>>, settings: &[Wire]) -> Vec<Vec<Wire>> {
        let half = words.len() / 2;
        let (first, rest) = settings.split_at(half);
        self.swap_neighbours(&mut words, first);
        if half <= 1 {
            return words;
        }
        let (inner, last) = rest.split_at(rest.len() - half);
        let [upper, lower] = [0, 1].map(|side| {
            let words = Vec::from_iter(words.iter().skip(side).step_by(2).cloned());
            self.permute(words, &inner[side * inner.len() / 2..][..inner.len() / 2])
        });
        let mut words = Vec::from_iter(upper.into_iter().zip(lower).flat_map(<[_; 2]>::from));
        self.swap_neighbours(&mut words, last);
        words
    }

    fn swap_neighbours(&mut self, words: &mut [Vec<Wire>], settings: &[Wire]) {
        for ([left, right], &setting) in words.as_chunks_mut().0.iter_mut().zip(settings) {
            self.swap(setting, left, right);
        }
    }
}

#[test]
fn every_order_is_routed() {
    for (count, step) in [(1, 1), (2, 1), (4, 3), (8, 5), (32, 7), (32, 13)] {
        let mut builder = Builder::new();
        let word = |number: usize| {
            Vec::from_iter((0..5).map(|bit| Wire::constant(number >> bit & 1 == 1)))
        };
        let settings = builder.input_word(switches(count));
        let outputs = builder
            .permute((0..count).map(word).collect(), &settings)
            .concat();
        let (circuit, mut targets) = (builder.finish(&outputs), Vec::from_iter(0..count));
        for turn in 0..200 {
            targets.swap(turn * step % count, (turn * turn / 3 + 1) % count);
            let outputs = circuit.evaluate_plain(&route(&targets));
            for (source, target) in targets.iter().enumerate() {
                assert_eq!(
                    Vec::from_iter(
                        outputs[5 * target..][..5]
                            .iter()
                            .map(|&bit| Wire::constant(bit))
                    ),
                    word(source)
                );
            }
        }
    }
}
