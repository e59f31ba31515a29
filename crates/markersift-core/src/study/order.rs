//! The canonical order of samples and features, and a digest that ignores any other.

use crate::data::{Matrix, View};
use crate::random::Seed;
use crate::target::Target;

/// A key that puts `s2` before `s10`.
pub fn natural(id: &str) -> (String, usize, String) {
    (id.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned(), id.len(), id.to_owned())
}

/// Orders by a seeded hash of the name, which favours no position. Only features of one name are told apart by value.
pub fn sort_features(columns: &mut [usize], names: &[String], view: &View, seed: Seed) {
    let hashes: Vec<u64> = names.iter().map(|name| seed.named(name).0).collect();
    let bits = |j: usize| view.column(j).measured().map(canonical_bits);
    columns.sort_unstable_by(|&a, &b| {
        hashes[a].cmp(&hashes[b]).then_with(|| bits(a).cmp(bits(b))).then(a.cmp(&b))
    });
}

/// Moves the columns `first` to the front of `matrix`, and returns each column's new place.
pub fn store_in_order(matrix: &mut Matrix, first: &[usize]) -> Vec<usize> {
    let mut places = vec![usize::MAX; matrix.n_columns()];
    let mut order = Vec::with_capacity(places.len());
    for column in first.iter().copied().chain(0..places.len()) {
        if places[column] == usize::MAX {
            places[column] = order.len();
            order.push(column);
        }
    }
    matrix.reorder_columns(&order);
    places
}

fn canonical_bits(value: f32) -> u32 {
    if value.is_nan() { u32::MAX } else { (value + 0.0).to_bits() }
}

/// A sum over the features and samples of their hashes. `rows` are the samples that have an outcome, and `ids` theirs.
pub fn digest(
    matrix: &Matrix,
    rows: &[usize],
    names: &[String],
    ids: &[String],
    y: &Target,
) -> String {
    // A factor for each sample lets a column be hashed as it lies, in one pass that vectorises.
    let mut factors = vec![0; matrix.n_rows()];
    rows.iter().zip(ids).for_each(|(&row, id)| factors[row] = Seed(0).named(id).0 as u32 | 1);
    let features = names.iter().enumerate().map(|(j, name)| {
        let terms = matrix
            .column(j)
            .iter()
            .zip(&factors)
            .map(|(&v, &factor)| u64::from(canonical_bits(v)) * u64::from(factor));
        Seed(terms.fold(0, u64::wrapping_add)).named(name).0
    });
    let samples = ids.iter().enumerate().map(|(row, id)| Seed(1 + y.key(row)).named(id).0);
    format!("{:016x}", features.chain(samples).fold(0, u64::wrapping_add))
}
