//! Shuffled outcomes that keep the study's design, for permutation tests.

use std::collections::BTreeMap;

use crate::random::Seed;
use crate::target::{Target, Training};

/// Groups of one outcome trade it with other such groups of their block. A group of several classes, such as a
/// patient's tumour and normal tissue, is shuffled within itself and each block. One of several numbers or times trades
/// them all with a group of the same shape, since they are mostly alike.
pub fn shuffled(data: &Training, blocks: &[usize], seed: Seed) -> Target {
    // Each set holds units that may trade outcomes, and each unit holds rows.
    let mut sets: Vec<Vec<Vec<usize>>> = Vec::new();
    let mut by_blocks: BTreeMap<Vec<usize>, Vec<Vec<usize>>> = BTreeMap::new();
    for mut rows in data.rows_by_group() {
        if rows.iter().all(|&row| data.y.is_same(row, rows[0])) {
            by_blocks.entry(vec![blocks[rows[0]]]).or_default().push(rows);
            continue;
        }
        rows.sort_by_key(|&row| blocks[row]);
        if let Target::Classes(_) = data.y {
            let parts = rows.chunk_by(|&a, &b| blocks[a] == blocks[b]);
            sets.extend(parts.map(|rows| rows.iter().map(|&row| vec![row]).collect()));
        } else {
            by_blocks.entry(rows.iter().map(|&row| blocks[row]).collect()).or_default().push(rows);
        }
    }
    let (mut rng, mut donors) = (seed.rng(), vec![0; data.n_rows()]);
    for units in sets.into_iter().chain(by_blocks.into_values()) {
        let mut givers: Vec<&Vec<usize>> = units.iter().collect();
        rng.shuffle(&mut givers);
        for (rows, giver) in units.iter().zip(givers) {
            rows.iter().zip(giver.iter().cycle()).for_each(|(&row, &donor)| donors[row] = donor);
        }
    }
    data.y.take(&donors)
}

/// The share of `null` and `observed` together that is at least `observed`, where more is better. It is never 0.
pub fn p_value(observed: f64, null: &[f64]) -> f64 {
    let as_high = null.iter().filter(|&&score| score >= observed - 1e-12).count();
    (1 + as_high) as f64 / (1 + null.len()) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::Simulated;

    fn shuffle_labels(data: &Training, blocks: &[usize], seed: Seed) -> Vec<u8> {
        shuffled(data, blocks, seed).classes().of_row.to_vec()
    }

    #[test]
    fn groups_stay_of_one_class_and_blocks_keep_their_classes() {
        let table = Simulated::new(&[24, 16], 1, 0, 0.0, 0);
        let data = Training { groups: (0..40).map(|row| row / 2).collect(), ..table.training() };
        let blocks: Vec<usize> = (0..40).map(|row| usize::from(row >= 20)).collect();
        let shuffled = shuffle_labels(&data, &blocks, Seed(1));
        assert_ne!(shuffled, table.y);
        assert!(shuffled.chunks(2).all(|pair| pair[0] == pair[1]));
        assert_eq!((shuffled[..20].iter().sum::<u8>(), shuffled[20..].iter().sum::<u8>()), (0, 16));
    }

    #[test]
    fn paired_samples_keep_one_of_each_class() {
        let table = Simulated::new(&[20, 20], 1, 0, 0.0, 0);
        let data = Training { groups: (0..40).map(|row| row % 20).collect(), ..table.training() };
        let shuffled = shuffle_labels(&data, &[0; 40], Seed(1));
        assert_ne!(shuffled, table.y);
        assert!((0..20).all(|patient| shuffled[patient] != shuffled[patient + 20]));
        let by_class: Vec<usize> = table.y.iter().map(|&class| class.into()).collect();
        assert_eq!(shuffle_labels(&data, &by_class, Seed(1)), table.y);
    }
}
