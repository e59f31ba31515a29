//! Missing values take the median of the training rows.

use rayon::prelude::*;

use crate::data::{Column, Training, View};

/// The median of the values that were measured, or 0 without any.
pub fn median(column: Column) -> f32 {
    let mut values: Vec<f32> = column.measured().filter(|value| !value.is_nan()).collect();
    let (middle, is_even) = (values.len() / 2, values.len().is_multiple_of(2));
    if values.is_empty() {
        return 0.0;
    }
    let (below, &mut upper, _) = values.select_nth_unstable_by(middle, f32::total_cmp);
    if is_even { below.iter().copied().fold(f32::MIN, f32::max).midpoint(upper) } else { upper }
}

/// All rows of `data`, with gaps filled from the rows `training` alone.
pub fn impute<'a>(data: &Training<'a>, training: &[usize]) -> Training<'a> {
    Training { x: data.x.with_fills(&fills(&data.x.with_rows(training))), ..data.clone() }
}

fn fills(x: &View) -> Vec<f32> {
    // A column without gaps never uses its fill.
    let fill = |j| Some(x.column(j)).filter(|column| column.may_have_gaps()).map_or(0.0, median);
    (0..x.n_columns()).into_par_iter().with_min_len(1024).map(fill).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Matrix;

    #[test]
    fn gaps_take_the_median_of_the_training_rows() {
        let matrix = Matrix::new(5, 1, vec![1.0, f32::NAN, 4.0, 100.0, f32::NAN]);
        let data = Training::new(View::new(&matrix), &[0; 5], 1);
        let filled: Vec<f32> = impute(&data, &[0, 1, 2]).x.column(0).iter().collect();
        assert_eq!(filled, [1.0, 2.5, 4.0, 100.0, 2.5]);
    }
}
