//! What a model says of some rows.

/// For survival, the column of the risk score, of which higher is worse.
pub const RISK_SCORE: usize = 0;
/// The column of the risk of the event by the horizon.
pub const RISK: usize = 1;
/// The column that is 1 in the group of high risk, and otherwise 0.
pub const IS_HIGH_RISK: usize = 2;
/// The number of those columns.
pub const SURVIVAL_SCORES: usize = 3;

/// Some scores for each row. Classes have one each, which lie in [0, 1] and sum to 1; a class never seen scores 0.
/// A number has one, its prediction. Survival has three: the risk score, the risk by the horizon, and 1 for high risk.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Scores {
    n_classes: usize,
    values: Vec<f64>,
}

impl Scores {
    /// Takes so many scores for each row, row by row.
    pub fn new(n_classes: usize, values: Vec<f64>) -> Self {
        Self { n_classes, values }
    }

    /// Divides each row of non-negative `weights` by its sum. A row of zeros becomes equal scores.
    pub fn normalised(n_classes: usize, mut weights: Vec<f64>) -> Self {
        for row in weights.chunks_mut(n_classes) {
            let sum: f64 = row.iter().sum();
            row.iter_mut()
                .for_each(|w| *w = if sum > 0.0 { *w / sum } else { 1.0 / n_classes as f64 });
        }
        Self { n_classes, values: weights }
    }

    /// Scores of 1 for each row's class in `classes`.
    pub fn certain(n_classes: usize, classes: &[u8]) -> Self {
        let row = |&own: &u8| (0..n_classes).map(move |class| f64::from(class == usize::from(own)));
        Self::new(n_classes, classes.iter().flat_map(row).collect())
    }

    /// The number of scores in a row: for classes, their number.
    pub fn n_classes(&self) -> usize {
        self.n_classes
    }

    /// Each row's scores.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.values.chunks(self.n_classes)
    }

    /// One score of each row.
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.rows().map(move |row| row[column])
    }

    /// One row's scores.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.n_classes..][..self.n_classes]
    }

    /// The given rows, in the given order.
    pub fn with_rows(&self, rows: &[usize]) -> Self {
        Self::new(self.n_classes, rows.iter().flat_map(|&row| self.row(row)).copied().collect())
    }

    /// For survival, the same with calibrated `risks` in the place of the model's own.
    pub fn with_risks(mut self, risks: Option<&Self>) -> Self {
        if let Some(risks) = risks.filter(|risks| risks.n_classes == 1) {
            self.values
                .chunks_mut(self.n_classes)
                .zip(&risks.values)
                .for_each(|(row, risk)| row[RISK] = *risk);
        }
        self
    }

    /// Whether scores read from a file have this shape.
    pub fn has_shape(&self, n_rows: usize, n_classes: usize) -> bool {
        self.n_classes == n_classes && self.values.len() == n_rows * n_classes
    }

    /// Of two classes: `positive` where its score is above `threshold`, and otherwise the other.
    pub fn predicted_at(&self, positive: u8, threshold: f64) -> Vec<u8> {
        let is_above = |row: &[f64]| row[usize::from(positive)] > threshold;
        self.rows().map(|row| if is_above(row) { positive } else { 1 - positive }).collect()
    }

    /// The class of highest score in each row, the first on a tie.
    pub fn predicted(&self) -> Vec<u8> {
        self.rows().map(|row| first_max(row) as u8).collect()
    }
}

/// The index of the first of the largest values.
pub fn first_max<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}
