//! Tables with a known truth, for tests and benchmarks.

use crate::data::{Annotation, Dataset, Matrix, Table, View};
use crate::random::Seed;
use crate::target::Training;

/// Standard normal values, in which a few leading features mark a class each.
#[derive(Clone, Debug)]
pub struct Simulated {
    /// The values.
    pub x: Matrix,
    /// The class of each row, in ascending order.
    pub y: Vec<u8>,
}

impl Simulated {
    /// Feature `j < markers` is higher by `shift` in class `j % K`. With no markers, the table is pure noise.
    pub fn new(
        class_sizes: &[usize],
        n_features: usize,
        markers: usize,
        shift: f64,
        seed: u64,
    ) -> Self {
        let y: Vec<u8> =
            (0..=u8::MAX).zip(class_sizes).flat_map(|(class, &size)| vec![class; size]).collect();
        let mut rng = Seed(seed).named("simulate").rng();
        let x = Matrix::from_fn(y.len(), n_features, |row, j| {
            let marked = j < markers && j % class_sizes.len() == y[row] as usize;
            (rng.normal() + if marked { shift } else { 0.0 }) as f32
        });
        Self { x, y }
    }

    /// The table as a selector or a learner takes it.
    pub fn training(&self) -> Training<'_> {
        Training::new(
            View::new(&self.x),
            &self.y,
            self.y.last().map_or(0, |&last| last as usize + 1),
        )
    }

    /// The table as a run takes it, with samples `s0..`, features `f0..` and classes `c0..`.
    pub fn dataset(&self) -> Dataset {
        let table = Table {
            samples: (0..self.x.n_rows()).map(|row| format!("s{row}")).collect(),
            features: (0..self.x.n_columns()).map(|j| format!("f{j}")).collect(),
            descriptions: None,
            values: self.x.clone(),
        };
        let values = self.y.iter().map(|class| format!("c{class}")).collect();
        Dataset { table, labels: Annotation { name: "class".into(), values }, ..Dataset::default() }
    }
}
