//! One vector's inner products with many.

/// The non-zero elements of a vector, as (column, value) by rising column.
pub(super) type Sparse = Vec<(u16, f32)>;

/// Vectors, stored by column, so that a product touches only the columns that it needs.
pub(super) struct Index {
    count: usize,
    columns: Vec<Column>,
}

enum Column {
    /// (vector, value) for each vector that has the column.
    Sparse(Vec<(u16, f32)>),
    /// A value per vector, where enough have one for vector instructions to win.
    Dense(Vec<f32>),
}

impl Index {
    pub fn new(vectors: &[Sparse], columns: usize) -> Self {
        let (count, mut lists) = (vectors.len(), vec![Vec::new(); columns]);
        for (number, vector) in (0..).zip(vectors) {
            for &(column, value) in vector {
                lists[usize::from(column)].push((number, value));
            }
        }
        let store = |list: Vec<_>| match 6 * list.len() > count {
            true => Column::Dense(dense(&list, count)),
            false => Column::Sparse(list),
        };
        let columns = lists.into_iter().map(store).collect();
        Self { count, columns }
    }

    pub fn products(&self, vector: &Sparse) -> Vec<f32> {
        let mut sums = vec![0.0; self.count];
        for &(column, factor) in vector {
            match &self.columns[usize::from(column)] {
                Column::Sparse(list) => {
                    for &(number, value) in list {
                        sums[usize::from(number)] += factor * value;
                    }
                }
                Column::Dense(values) => {
                    for (sum, value) in sums.iter_mut().zip(values) {
                        *sum += factor * value;
                    }
                }
            }
        }
        sums
    }

    /// The first vector with the largest product, and that product.
    pub fn best(&self, vector: &Sparse) -> (usize, f32) {
        let products = self.products(vector).into_iter().enumerate();
        products.fold(
            (0, 0.0),
            |best, one| if one.1 > best.1 { one } else { best },
        )
    }
}

pub(super) fn dense(vector: &Sparse, length: usize) -> Vec<f32> {
    let mut values = vec![0.0; length];
    for &(at, value) in vector {
        values[usize::from(at)] = value;
    }
    values
}

pub(super) fn squared_length(vector: &Sparse) -> f32 {
    vector.iter().map(|(_, value)| value * value).sum()
}

pub(super) fn unit(vector: &Sparse) -> Sparse {
    let length = squared_length(vector).sqrt();
    Vec::from_iter(vector.iter().map(|&(at, value)| (at, value / length)))
}

/// The positions of the `count` largest scores: largest first, and ties to the lowest.
pub(super) fn largest(scores: &[f32], count: usize) -> Vec<usize> {
    let mut kept = Vec::<usize>::with_capacity(count + 1);
    for (at, &score) in scores.iter().enumerate() {
        if kept.len() < count || score > scores[kept[count - 1]] {
            kept.insert(kept.partition_point(|&other| scores[other] >= score), at);
            kept.truncate(count);
        }
    }
    kept
}

#[test]
fn products_equal_the_plain_ones_in_both_forms_of_column() {
    let vectors = Vec::from_iter((0..20).map(|at| vec![(0, f32::from(at)), (1 + at, 2.0)]));
    let index = Index::new(&vectors, 21);
    assert!(matches!(
        index.columns[..2],
        [Column::Dense(_), Column::Sparse(_)]
    ));
    let vector = vec![(0, 1.0), (4, 9.0)];
    let plain = (0..20u8).map(|at| f32::from(at) + if at == 3 { 18.0 } else { 0.0 });
    assert_eq!(index.products(&vector), Vec::from_iter(plain));
    assert_eq!(index.best(&vector), (3, 21.0));
    assert_eq!(largest(&[1.0, 3.0, 2.0, 3.0, 0.0], 3), [1, 3, 2]);
}
