//! The independent units of a test. A subject's samples of one outcome are averaged, and count once.
//!
//! Where most subjects have several outcomes, as pairs do, those are compared within each subject. Otherwise each
//! subject is one unit, with its rarest class.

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
    pub how: &'static str,
}

impl Units {
    pub fn new(data: &Training) -> Self {
        let (strata, subjects) = (data.y.strata(), data.rows_by_group());
        let cells = |rows: &Vec<usize>| {
            let mut cells: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
            rows.iter().for_each(|&row| cells.entry(data.y.key(row)).or_default().push(row));
            cells.into_values().collect::<Vec<_>>()
        };
        let cells: Vec<Vec<Vec<usize>>> = subjects.iter().map(cells).collect();
        let sizes = data.groups_by_stratum();
        let rarest = sizes.iter().copied().filter(|&size| size > 0).min().unwrap_or(0);
        let n_mixed = cells.iter().filter(|own| own.len() > 1).count();
        let is_paired =
            n_mixed > 1 && 2 * n_mixed >= rarest && !matches!(data.y, Target::Survival(_));

        let (mut rows, mut blocks) = (Vec::new(), Vec::new());
        for mut own in cells {
            if !is_paired {
                own.sort_by_key(|cell| sizes[usize::from(strata.of_row[cell[0]])]);
                own.truncate(1);
            }
            blocks.push((rows.len()..rows.len() + own.len()).collect::<Vec<_>>());
            rows.extend(own);
        }
        let how = match is_paired {
            true => "Samples were compared within each subject.",
            false if rows.len() < data.n_rows() => {
                "Each subject counted once, by the mean of its samples."
            }
            false => "",
        };
        let y = data.y.take(&rows.iter().map(|own| own[0]).collect::<Vec<_>>());
        let blocks = if is_paired { blocks } else { vec![blocks.concat()] };
        let mut units = Self { rows, y, blocks, adjusting: Vec::new(), how };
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
