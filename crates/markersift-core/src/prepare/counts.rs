//! Raw sequencing counts, put on the scale `log2(1 + 10^6 * count / depth)`.
//!
//! A sample's depth is the sum of its counts, so the step uses no other sample and cannot leak
//! between folds. Law et al. (2014), "voom", Genome Biology 15:R29. The cost is one pass over the table.

use serde::{Deserialize, Serialize};

use crate::Matrix;
use crate::data::{Labels, Note};

/// Whether the values are raw sequencing counts.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Counts {
    /// Decided by [`is_counts`].
    #[default]
    Auto,
    /// They are.
    Yes,
    /// They are not: use them as they stand.
    No,
}

/// Whether `matrix` looks like raw sequencing counts.
pub fn is_counts(matrix: &Matrix) -> bool {
    let values = || matrix.values().iter().copied();
    if matrix.n_columns() < 20 || values().any(|value| value < 0.0) {
        return false;
    }
    let count = |test: fn(f32) -> bool| values().filter(|&value| test(value)).count();
    let depths = depths(matrix);
    4 * count(|value| value > 0.0 && value.fract() == 0.0) > count(|value| value > 0.0)
        && values().any(|value| value > 30.0)
        && values().any(|value| value == 1.0)
        && depths.iter().any(|&depth| (depth / depths[0] - 1.0).abs() > 0.01)
}

/// The sum of each sample's counts. It is exact to 2^-20 a cell, whatever the order of the columns.
pub fn depths(matrix: &Matrix) -> Vec<f64> {
    const UNIT: f64 = (1 << 20) as f64;
    let mut sums = vec![0_i128; matrix.n_rows()];
    for column in 0..matrix.n_columns() {
        for (sum, &count) in sums.iter_mut().zip(matrix.column(column)) {
            // A missing cell becomes 0 in the cast.
            *sum += i128::from((f64::from(count) * UNIT) as i64);
        }
    }
    sums.into_iter().map(|sum| sum as f64 / UNIT).collect()
}

/// Replaces counts by log2(1 + counts per million). Missing cells stay missing.
pub fn to_log_cpm(matrix: &mut Matrix, depths: &[f64]) {
    assert_eq!(depths.len(), matrix.n_rows(), "each sample needs a depth");
    let scales: Vec<f64> =
        depths.iter().map(|&depth| if depth > 0.0 { 1e6 / depth } else { 0.0 }).collect();
    for column in 0..matrix.n_columns() {
        for (count, scale) in matrix.column_mut(column).iter_mut().zip(&scales) {
            if *count > 0.0 {
                *count = libm::log2f((1.0 + f64::from(*count) * scale) as f32);
            }
        }
    }
}

/// A warning when one class was sequenced plainly deeper than another.
///
/// Plainly means that the geometric means differ by a quarter, and by three standard errors.
pub fn depth_warning(depths: &[f64], labels: &Labels) -> Option<Note> {
    let mut logs = vec![Vec::new(); labels.names.len()];
    for (&depth, class) in depths.iter().zip(&labels.of_sample) {
        if let Some(class) = class {
            logs[*class as usize].push(libm::log(depth.max(1.0)));
        }
    }
    let mut classes = Vec::new();
    for (mut logs, name) in logs.into_iter().zip(&labels.names).filter(|(logs, _)| logs.len() > 1) {
        logs.sort_by(f64::total_cmp);
        let n = logs.len() as f64;
        let mean = logs.iter().sum::<f64>() / n;
        let squares: f64 = logs.iter().map(|log| (log - mean) * (log - mean)).sum();
        classes.push((name, mean, squares / (n - 1.0) / n));
    }
    let pairs = classes.iter().flat_map(|deep| classes.iter().map(move |shallow| (deep, shallow)));
    let (deep, shallow, ratio) = pairs
        .filter(|((_, deep, a), (_, shallow, b))| deep - shallow > 3.0 * (a + b).sqrt())
        .map(|(deep, shallow)| (deep.0, shallow.0, libm::exp(deep.1 - shallow.1)))
        .max_by(|a, b| a.2.total_cmp(&b.2))?;
    (ratio >= 1.25).then(|| {
        Note::Warning(format!(
            "Sequencing depth differs by class: \"{deep}\" has {ratio:.1} times the reads of \
             \"{shallow}\". Features with few reads can reflect that even as counts per million."
        ))
    })
}
