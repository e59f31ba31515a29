//! The recipe for resampled rows.

use std::sync::Arc;

use crate::data::{Matrix, View};
use crate::kernels::level;
use crate::kernels::tile::{LANES, Synthetic, Tile};
use crate::schema::Gaps;
use crate::target::Target;
use crate::target::Training;

/// The training rows that are kept, followed by synthetic rows, each of its seed's class and group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resampling {
    pub(super) kept: Vec<usize>,
    pub(super) synthetic: Vec<Synthetic>,
}

/// Resampled rows with their values.
#[derive(Clone, Debug)]
pub struct Resampled {
    x: Matrix,
    y: Target,
    groups: Arc<[u32]>,
}

impl Resampled {
    /// The rows as a learner takes them.
    pub fn training(&self) -> Training<'_> {
        let (y, groups) = (self.y.clone(), self.groups.clone());
        Training {
            x: View::new(&self.x),
            y,
            groups,
            batches: None,
            tables: None,
            n_screened_out: 0,
            n_covariates: 0,
            gaps: Gaps::Median,
        }
    }
}

impl Resampling {
    /// Keeps all of `n_rows` rows.
    pub fn unchanged(n_rows: usize) -> Self {
        Self { kept: (0..n_rows).collect(), synthetic: Vec::new() }
    }

    /// The number of rows after resampling.
    pub fn n_rows(&self) -> usize {
        self.kept.len() + self.synthetic.len()
    }

    /// Resamples `data`, which has the rows that the recipe was made for.
    ///
    /// `keys` has a number for each column, which settles its synthetic values: a feature's index among all.
    pub fn apply(&self, data: &Training, keys: &[usize]) -> Resampled {
        let y = Target::Classes(data.classes().with(self.labels(&data.classes().of_row).into()));
        Resampled { x: self.values(&data.x, keys), y, groups: self.labels(&data.groups).into() }
    }

    /// The class, or the group, of each resampled row, from that of each training row.
    pub(crate) fn labels<T: Copy>(&self, original: &[T]) -> Vec<T> {
        let mut labels: Vec<T> = self.kept.iter().map(|&row| original[row]).collect();
        self.synthetic.iter().for_each(|row| labels.push(labels[row.seed]));
        labels
    }

    /// The values of [`Self::apply`].
    pub(crate) fn values(&self, x: &View, keys: &[usize]) -> Matrix {
        let (kept, mut tile) = (self.kept_rows(x), Tile::default());
        let mut values = Vec::with_capacity(self.n_rows() * keys.len());
        for (first, keys) in (0..).step_by(LANES).zip(keys.chunks(LANES)) {
            self.fill(&mut tile, &kept, first..first + keys.len(), keys);
            (0..keys.len()).for_each(|lane| values.extend(tile.column(lane)));
        }
        Matrix::new(self.n_rows(), keys.len(), values)
    }

    /// The rows of `x` that are kept.
    pub(crate) fn kept_rows<'a>(&self, x: &View<'a>) -> View<'a> {
        x.with_rows(&self.kept)
    }

    /// Puts the resampled values of some `columns` of [`Self::kept_rows`] in `tile`.
    pub(crate) fn fill(
        &self,
        tile: &mut Tile,
        kept: &View,
        columns: impl ExactSizeIterator<Item = usize> + Clone,
        keys: &[usize],
    ) {
        tile.read(kept, columns);
        tile.extend(level(), &self.synthetic, keys);
    }

    /// The recipe for some of the rows, given in ascending order with every row that they were made from.
    pub(super) fn part(&self, rows: &[usize]) -> Self {
        let (kept, synthetic) = rows.split_at(rows.partition_point(|&row| row < self.kept.len()));
        let place = |old| rows.partition_point(|&row| row < old);
        let renumbered = |&row: &usize| {
            let Synthetic { seed, neighbour, gaps } = self.synthetic[row - self.kept.len()];
            Synthetic { seed: place(seed), neighbour: place(neighbour), gaps }
        };
        Self {
            kept: kept.iter().map(|&row| self.kept[row]).collect(),
            synthetic: synthetic.iter().map(renumbered).collect(),
        }
    }
}
