//! Sequencing depth that differs by class.
//!
//! Counts per million level a feature's mean, but not its zeros and its noise, from which a classifier learns the depth.

use crate::data::{Column, mean};
use crate::message::Note;

/// The reads that a feature needs to be free of depth. It is also the default of edgeR's `filterByExpr`.
pub const MIN_READS: f64 = 10.0;

/// The deepest and the shallowest class, with their geometric mean depths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthGap {
    deep: (usize, f64),
    shallow: (usize, f64),
}

impl DepthGap {
    /// The widest gap between two classes that is at least a quarter, and far beyond its standard error.
    pub fn find(depths: &[f64], y: &[u8], n_classes: usize) -> Option<Self> {
        let mut logs = vec![Vec::new(); n_classes];
        depths
            .iter()
            .zip(y)
            .for_each(|(depth, &class)| logs[class as usize].push(libm::log(depth.max(1.0))));
        let means: Vec<f64> = logs.iter().map(|logs| mean(logs.iter().copied())).collect();
        let squares = logs
            .iter()
            .zip(&means)
            .flat_map(|(logs, mean)| logs.iter().map(move |log| (log - mean).powi(2)));
        let variance = squares.sum::<f64>() / y.len().saturating_sub(n_classes).max(1) as f64;
        // Three standard errors for two classes, and more when there are more pairs to choose from.
        let bar = 9.0 + 4.0 * libm::log(n_classes as f64 / 2.0);
        let gap = |&(deep, shallow): &(usize, usize)| means[deep] - means[shallow];
        let is_plain = |pair @ &(a, b): &(usize, usize)| {
            let error = variance / logs[a].len() as f64 + variance / logs[b].len() as f64;
            gap(pair) > libm::log(1.25) && gap(pair).powi(2) > bar * error
        };
        let pairs =
            (0..n_classes).flat_map(|deep| (0..n_classes).map(move |shallow| (deep, shallow)));
        let (deep, shallow) = pairs.filter(is_plain).max_by(|a, b| gap(a).total_cmp(&gap(b)))?;
        Some(Self {
            deep: (deep, libm::exp(means[deep])),
            shallow: (shallow, libm::exp(means[shallow])),
        })
    }

    /// Says that the depths differ, and what is done about it.
    pub fn warning(self, classes: &[String]) -> Note {
        Note::warning(format!(
            "Sequencing depth differs by class: \"{}\" has {:.1} times the reads of \"{}\". Features with so few reads that \
             their zeros would mark depth are set aside. Check that the classes were not sequenced in separate batches.",
            classes[self.deep.0],
            self.deep.1 / self.shallow.1,
            classes[self.shallow.0]
        ))
    }

    /// The mean reads that a feature would have at the shallow depth, in the class where it has most.
    /// `column` is on the scale log2(1 + counts per million).
    pub fn expected_reads(self, column: Column, y: &[u8], class_sizes: &[usize]) -> f64 {
        let mut means = vec![0.0; class_sizes.len()];
        for (value, class) in column.iter().zip(y.iter().map(|&class| class as usize)) {
            means[class] += f64::from(libm::exp2f(value) - 1.0) / class_sizes[class] as f64;
        }
        means.into_iter().fold(0.0, f64::max) * self.shallow.1 / 1e6
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Matrix, View};

    #[test]
    fn a_plain_gap_is_found_and_a_rare_classes_marker_keeps_its_reads() {
        let y = [0, 0, 0, 0, 0, 0, 1, 1];
        let depths = |ratio: f64| {
            [0.8, 1.25, 1.0, 1.0, 0.8, 1.25, ratio, ratio].map(|millions| millions * 1e6)
        };
        assert_eq!(DepthGap::find(&depths(1.3), &y, 2), None);
        let gap = DepthGap::find(&depths(4.0), &y, 2).unwrap();
        assert!(
            matches!(gap.warning(&["a".into(), "b".into()]), Note::Warning(text) if text.to_string().contains("\"b\" has 4.0 times"))
        );
        let marker = Matrix::from_fn(8, 1, |row, _| 5.0 * f32::from(y[row]));
        assert!(
            (gap.expected_reads(View::new(&marker).column(0), &y, &[6, 2]) - 31.0).abs() < 1e-6
        );
    }
}
