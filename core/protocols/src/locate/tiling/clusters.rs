//! Spherical k-means.

use rayon::prelude::*;

use super::index::{Index, Sparse, unit};
use crate::locate::draws::Draws;

const ITERATIONS: usize = 15;

/// A smaller cluster's weights would expose its rows.
const MIN_ROWS: usize = 4;

/// Rows at unit length.
pub(super) struct Rows {
    pub vectors: Vec<Sparse>,
    pub index: Index,
    pub columns: usize,
}

/// Each row's cluster, and its cosine with that cluster's centre.
type Assignment = Vec<(usize, f32)>;

impl Rows {
    /// The centres of up to `count` clusters, at unit length, from the best of `starts` starts.
    pub fn cluster(&self, count: usize, starts: u32, seed: u128) -> Vec<Sparse> {
        let fit = |assignment: &Assignment| assignment.iter().map(|one| one.1).sum::<f32>();
        let runs = (0..starts).map(|start| self.run(count, Draws::new(seed ^ u128::from(start))));
        let best = runs.max_by(|a, b| fit(a).total_cmp(&fit(b)));
        self.dissolve_small(best.expect("there is a start"))
    }

    fn run(&self, count: usize, draws: Draws) -> Assignment {
        let mut assignment = self.assign(&self.seeds(count, draws));
        for _ in 0..ITERATIONS {
            let next = self.assign(&self.centres(&assignment, 1));
            if next == assignment {
                break;
            }
            assignment = next;
        }
        assignment
    }

    /// Rows, each drawn in proportion to (1 − its best cosine so far)².
    fn seeds(&self, count: usize, mut draws: Draws) -> Vec<Sparse> {
        let (mut seeds, mut cosines) = (Vec::new(), vec![0.0_f32; self.vectors.len()]);
        for _ in 0..count {
            let totals = Vec::from_iter(cosines.iter().scan(0.0, |total, &cosine| {
                *total += f64::from(1.0 - cosine).powi(2);
                Some(*total)
            }));
            let mark = draws.uniform() * totals[totals.len() - 1];
            let seed = &self.vectors[totals.partition_point(|&total| total < mark)];
            for (best, cosine) in cosines.iter_mut().zip(self.index.products(seed)) {
                *best = best.max(cosine);
            }
            seeds.push(seed.clone());
        }
        seeds
    }

    fn assign(&self, centres: &[Sparse]) -> Assignment {
        let index = Index::new(centres, self.columns);
        (self.vectors.par_iter().map(|row| index.best(row))).collect()
    }

    /// The centres of the clusters that have `least` rows or more.
    fn centres(&self, assignment: &Assignment, least: usize) -> Vec<Sparse> {
        let mut rows = Vec::from_iter(assignment.iter().map(|one| one.0).zip(&self.vectors));
        rows.sort_by_key(|&(cluster, _)| cluster);
        let clusters = rows.chunk_by(|a, b| a.0 == b.0);
        let centre = |members: &[(usize, &Sparse)]| {
            let mut sums = vec![0.0; self.columns];
            for &(column, value) in members.iter().flat_map(|member| member.1) {
                sums[usize::from(column)] += value;
            }
            unit(&(0..).zip(sums).filter(|&(_, sum)| sum > 0.0).collect())
        };
        Vec::from_iter(clusters.filter(|one| one.len() >= least).map(centre))
    }

    /// The rows of a small cluster go to the nearest centre that remains.
    fn dissolve_small(&self, mut assignment: Assignment) -> Vec<Sparse> {
        let kept = self.centres(&assignment, MIN_ROWS);
        assignment = self.assign(&kept);
        // A cluster can shrink in that move. The largest cannot fall under the mean, which is enough.
        self.centres(&assignment, MIN_ROWS)
    }
}
