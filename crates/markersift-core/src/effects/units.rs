//! The independent units of a test. A subject's samples of one outcome are averaged, and count once.
//!
//! Subjects with several outcomes, as pairs have, are compared within themselves, and the others with each other. A few
//! of the first kind join the second, with their rarest class.

use std::collections::BTreeMap;

use crate::data::{Column, mean};
use crate::select::batches::are_comparable;
use crate::target::{Target, Training};

pub struct Units {
    /// The rows of each.
    rows: Vec<Vec<usize>>,
    pub y: Target,
    /// The units that are compared with each other: each subject's, or all.
    pub blocks: Vec<Vec<usize>>,
    /// The covariates, and an indicator for each batch.
    pub adjusting: Vec<Vec<f64>>,
}

impl Units {
    /// The sets that are tested apart, and a sentence on how subjects were counted.
    pub fn sets(data: &Training) -> (Vec<Self>, &'static str) {
        let (strata, subjects) = (data.y.strata(), data.rows_by_group());
        let cells = |rows: &Vec<usize>| {
            let mut cells: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
            rows.iter().for_each(|&row| cells.entry(data.y.key(row)).or_default().push(row));
            cells.into_values().collect::<Vec<_>>()
        };
        let cells: Vec<Vec<Vec<usize>>> = subjects.iter().map(cells).collect();
        let n_mixed = cells.iter().filter(|own| own.len() > 1).count();
        let has_pairs = n_mixed > 3 && !matches!(data.y, Target::Survival(_));
        let (within, others): (Vec<_>, Vec<_>) =
            cells.into_iter().partition(|own| has_pairs && own.len() > 1);
        let sizes = data.groups_by_stratum();
        let rarest = |own: Vec<Vec<usize>>| {
            own.into_iter().min_by_key(|cell| sizes[usize::from(strata.of_row[cell[0]])])
        };
        let between: Vec<Vec<usize>> = others.into_iter().filter_map(rarest).collect();
        let differ = between.iter().any(|own| !data.y.is_same(own[0], between[0][0]));
        let how = match (has_pairs, differ) {
            (true, true) => {
                "Samples were compared within each subject that had several outcomes, and between the other subjects, and the two results were pooled."
            }
            (true, false) if !between.is_empty() => {
                "Samples were compared within each subject; those with one outcome took no part."
            }
            (true, false) => "Samples were compared within each subject.",
            _ if n_mixed > 0 => {
                "Each subject counted once, by the mean of its samples; one with several outcomes by those of its rarest."
            }
            _ if between.len() < data.n_rows() => {
                "Each subject counted once, by the mean of its samples."
            }
            _ => "",
        };
        let sets = [has_pairs.then_some(within), (differ || !has_pairs).then(|| vec![between])];
        (sets.into_iter().flatten().map(|blocks| Self::new(data, blocks)).collect(), how)
    }

    /// Each of `blocks` has the rows of each of its units.
    fn new(data: &Training, blocks: Vec<Vec<Vec<usize>>>) -> Self {
        let (rows, mut places) = (blocks.concat(), 0..);
        let blocks = blocks.iter().map(|own| places.by_ref().take(own.len()).collect()).collect();
        let y = data.y.take(&rows.iter().map(|own| own[0]).collect::<Vec<_>>());
        let mut units = Self { rows, y, blocks, adjusting: Vec::new() };
        units.adjusting = (data.n_candidates()..data.n_features())
            .map(|j| units.means(data.x.column(j)))
            .collect();
        if let Some(batches) = data.batches.as_ref().filter(|_| are_comparable(data)) {
            let members = |batch: u32| {
                units
                    .rows
                    .iter()
                    .map(|rows| mean(rows.iter().map(|&row| f64::from(batches[row] == batch))))
                    .collect()
            };
            let indicators: Vec<_> =
                (1..=batches.iter().copied().max().unwrap_or(0)).map(members).collect();
            units.adjusting.extend(indicators);
        }
        units
    }

    pub fn means(&self, column: Column) -> Vec<f64> {
        self.rows.iter().map(|rows| mean(rows.iter().map(|&row| column.get(row).into()))).collect()
    }
}
