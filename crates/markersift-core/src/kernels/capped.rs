//! Each row's weighted mean of some columns, with a cap on every value. Rows are lanes, so no sum changes its order.

use fearless_simd::{Level, dispatch};

/// The sums so far.
pub struct CappedMeans {
    centres: Vec<f64>,
    spreads: Vec<f64>,
    sums: Vec<f64>,
    weights: Vec<f64>,
}

impl CappedMeans {
    /// A row's cap is its centre, and its spread times the column's deviation.
    pub fn new(centres: Vec<f64>, spreads: Vec<f64>) -> Self {
        Self { sums: vec![0.0; centres.len()], weights: vec![0.0; centres.len()], centres, spreads }
    }

    /// Adds a column, times `scale`. A negative or missing value does not count.
    pub fn add(&mut self, level: Level, column: &[f32], [scale, weight, deviation]: [f64; 3]) {
        let Self { centres, spreads, sums, weights } = self;
        dispatch!(level, _ => add(column, [centres, spreads], sums, weights, [scale, weight, deviation]));
    }

    /// Each row's mean, if it is above 0.
    pub fn finish(self) -> impl Iterator<Item = Option<f64>> {
        self.sums
            .into_iter()
            .zip(self.weights)
            .map(|(sum, weight)| (sum > 0.0).then_some(sum / weight))
    }
}

#[inline(always)]
fn add(
    column: &[f32],
    [centres, spreads]: [&[f64]; 2],
    sums: &mut [f64],
    weights: &mut [f64],
    [scale, weight, deviation]: [f64; 3],
) {
    let n = column.len();
    let (centres, spreads, sums, weights) =
        (&centres[..n], &spreads[..n], &mut sums[..n], &mut weights[..n]);
    for row in 0..n {
        let (value, cap) =
            (f64::from(column[row]) * scale, centres[row] + spreads[row] * deviation);
        let (capped, weight) =
            if value >= 0.0 { (if cap < value { cap } else { value }, weight) } else { (0.0, 0.0) };
        sums[row] += weight * capped;
        weights[row] += weight;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_caps_and_skips_alike() {
        for (name, level) in super::super::levels() {
            let mut means = CappedMeans::new(vec![1.0; 20], vec![2.0; 20]);
            means.add(level, &[1.0, 50.0, f32::NAN, -1.0].repeat(5), [2.0, 3.0, 2.0]);
            means.add(level, &[6.0, 1.0, 4.0, 0.0].repeat(5), [1.0, 1.0, 9.0]);
            assert!(means.finish().eq([Some(3.0), Some(4.0), Some(4.0), None].repeat(5)), "{name}");
        }
    }
}
