//! Least squares for classes and numbers, with Student's interval, and the F test where there are many classes.

use super::Tested;
use super::t_quantile;
use super::units::Units;
use crate::data::f_tail;
use crate::data::mean;
use crate::schema::Estimate;
use crate::target::Target;

/// Orthonormal columns, within the blocks of some units.
#[derive(Clone)]
struct Span<'a> {
    blocks: &'a [Vec<usize>],
    axes: Vec<Vec<f64>>,
}

impl Span<'_> {
    /// What the blocks and the axes leave of `values`. None if that is nothing.
    fn rest(&self, mut values: Vec<f64>) -> Option<Vec<f64>> {
        let whole = dot(&values, &values);
        for block in self.blocks {
            let centre = mean(block.iter().map(|&unit| values[unit]));
            block.iter().for_each(|&unit| values[unit] -= centre);
        }
        for axis in &self.axes {
            let along = dot(axis, &values);
            values.iter_mut().zip(axis).for_each(|(value, own)| *value -= along * own);
        }
        (dot(&values, &values) > 1e-20 * whole).then_some(values)
    }

    fn extended(mut self, columns: impl Iterator<Item = Vec<f64>>) -> Self {
        for column in columns {
            let axis = self.rest(column).map(|rest| {
                let length = dot(&rest, &rest).sqrt();
                rest.iter().map(|own| own / length).collect()
            });
            self.axes.extend(axis);
        }
        self
    }
}

/// The test of one feature's values in `units`.
pub fn model(units: &Units) -> impl Fn(Vec<f64>) -> Option<Tested> + Sync {
    let null =
        Span { blocks: &units.blocks, axes: Vec::new() }.extended(units.adjusting.iter().cloned());
    let outcomes: Vec<(Option<u8>, Vec<f64>)> = match &units.y {
        Target::Numeric(y) => vec![(None, y.values.to_vec())],
        other => {
            let y = other.strata();
            let members = |class: u8| {
                (Some(class), y.of_row.iter().map(|&own| f64::from(own == class)).collect())
            };
            y.positive
                .map_or_else(|| y.present(), |positive| vec![positive])
                .into_iter()
                .map(members)
                .collect()
        }
    };
    let full = null.clone().extended(outcomes.iter().map(|(_, own)| own.clone()));
    let rests: Vec<_> =
        outcomes.into_iter().filter_map(|(class, own)| Some((class, null.rest(own)?))).collect();
    let freedom =
        |span: &Span| units.y.n_rows() as f64 - (span.blocks.len() + span.axes.len()) as f64;
    let (of_one, of_all) = (freedom(&null) - 1.0, freedom(&full));
    let t = t_quantile(of_one.max(1.0));
    move |values| {
        let x = null.rest(values).filter(|_| of_all >= 1.0)?;
        let total = dot(&x, &x);
        let explained = |y: &[f64]| dot(&x, y).powi(2) / dot(y, y);
        let (class, y) = rests.iter().max_by(|a, b| explained(&a.1).total_cmp(&explained(&b.1)))?;
        // A class explains the feature, and the feature a number.
        let (response, predictor) =
            if class.is_some() { (total, dot(y, y)) } else { (dot(y, y), total) };
        let slope = dot(&x, y) / predictor;
        let error = ((response / predictor - slope * slope).max(0.0) / of_one).sqrt();
        let between: f64 =
            full.axes[null.axes.len()..].iter().map(|axis| dot(axis, &x).powi(2)).sum();
        let n_tested = (full.axes.len() - null.axes.len()) as f64;
        let f = between / n_tested / ((total - between).max(1e-15 * total) / of_all);
        Some(Tested {
            effect: Estimate::around(slope, t * error),
            p: f_tail(f, n_tested, of_all),
            class: *class,
            spread: (rests.len() == 1).then_some((error * error, of_one)),
        })
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    crate::kernels::dense::dot(crate::kernels::level(), a, b)
}
